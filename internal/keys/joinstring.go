package keys

import (
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// DefaultPort is the UDP port of a server that was given no other.
const DefaultPort = 7347

// JoinString is "host:port#fingerprint-key". All but the host may be left out, and a key needs a fingerprint.
type JoinString struct {
	Host        string
	Port        uint16
	Fingerprint string
	Key         AdmissionKey
}

// joinLabel is what the server prints first, so players copy it too.
var joinLabel = regexp.MustCompile(`(?i)^\s*join string:`)

// ParseJoinString has errors that are fit for players. They quote nothing from after the #, which may end up in a log.
func ParseJoinString(text string) (JoinString, error) {
	address, pin, pinned := strings.Cut(strings.TrimSpace(joinLabel.ReplaceAllString(text, "")), "#")
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		host, digits = strings.Trim(address, "[]"), strconv.Itoa(DefaultPort)
	}
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || port == 0 || host == "" || strings.ContainsFunc(host, unicode.IsSpace) {
		return JoinString{}, fmt.Errorf("join string %q: it should look like host:port#fingerprint", address)
	}
	fingerprint, keyText, keyed := strings.Cut(strings.ToLower(pin), "-")
	if pinned && !encodes(fingerprint, fingerprintBytes) {
		return JoinString{}, fmt.Errorf("join string %q: the part after # should be %d letters and digits; copy it again",
			address, fingerprintEncoding.EncodedLen(fingerprintBytes))
	}
	key, valid := ParseAdmissionKey(keyText)
	if keyed && !valid {
		return JoinString{}, fmt.Errorf("join string %q: the key after its last - should be %d letters and digits; copy it again",
			address, fingerprintEncoding.EncodedLen(admissionKeyBytes))
	}
	return JoinString{host, uint16(port), fingerprint, key}, nil
}

// Address is "host:port", which is safe to show and to log.
func (j JoinString) Address() string { return net.JoinHostPort(j.Host, strconv.Itoa(int(j.Port))) }

// String has the key.
func (j JoinString) String() string {
	text := j.Address()
	if j.Fingerprint != "" {
		text += "#" + j.Fingerprint
	}
	if j.Key != "" {
		text += "-" + string(j.Key)
	}
	return text
}
