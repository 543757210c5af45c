package keys

import (
	"strings"
	"testing"
)

// FuzzJoinString checks that a # always pins a key, in the form in which a key gives its fingerprint.
func FuzzJoinString(f *testing.F) {
	fingerprint := PublicKey{1}.Fingerprint()
	for _, join := range []string{"host", "host:1#", "host#" + fingerprint + "-" + fingerprint[:16], " [::1]:7347#" + strings.ToUpper(fingerprint) + "\r\n", "#" + fingerprint + "#", "host#" + fingerprint[:9] + "\n" + fingerprint[9:]} {
		f.Add(join)
	}
	f.Fuzz(func(t *testing.T, join string) {
		parsed, err := ParseJoinString(join)
		if err != nil {
			return
		}
		raw, _ := fingerprintEncoding.DecodeString(parsed.Fingerprint)
		pinned := len(raw) == FingerprintBytes && fingerprintEncoding.EncodeToString(raw) == parsed.Fingerprint
		if strings.Contains(parsed.Host, "#") || strings.Contains(join, "#") != pinned || parsed.Key != "" && !pinned {
			t.Fatalf("%q gave %#v", join, parsed)
		}
	})
}
