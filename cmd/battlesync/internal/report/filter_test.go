package report

import "testing"

func TestScrubKeepsOnlyPlainWords(t *testing.T) {
	f := newFilter(Sources{Private: []string{"ash and oak", `C:\Users\Jo Q Public`, "homebox:7348"}}, nil)
	for text, want := range map[string]string{
		"cannot save; trades and loot are refused (out_of_reach) after 1m30s": "cannot save; trades and loot are refused (out_of_reach) after 1m30s",
		"read udp 203.0.113.9:7347->[2001:db8::9]:1: i/o timeout":             "read udp [removed] i/o timeout",
		"from ::1, fe80::a%eth0 and dead:beef::":                              "from [removed] [removed] and [removed]",
		"dial: lookup myrelay: no such host":                                  "dial: [removed] no such host",
		"relay.example.org and HomeBox are silent":                            "[removed] and [removed] are silent",
		`open C:\Users\Jo Q Public\x.db: denied`:                              "open [removed] denied",
		`the password is Ash and Oak, not "elm and yew"`:                      "the password is [removed], not [removed]",
		"token e6cshtroso3pj2g33ajoup3t or abcdefghijklmnopqrstuvwx":          "token [removed] or [removed]",
	} {
		if got := f.scrub(text); got != want {
			t.Errorf("%q has become %q, not %q", text, got, want)
		}
	}
}
