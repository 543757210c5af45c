package client

import (
	"fmt"
	"strings"
	"testing"
)

func TestJoinStringForms(t *testing.T) {
	fingerprint := strings.Repeat("a", 24)
	for join, want := range map[string]string{
		"192.0.2.1":                      "[192.0.2.1:7347]",
		" 192.0.2.1:9#" + fingerprint:    "[192.0.2.1:9]",
		"Join string: 192.0.2.1:9":       "[192.0.2.1:9]",
		"join me at 192.0.2.1:9":         "error",
		"[2001:db8::1]:9":                "[[2001:db8::1]:9]",
		"[2001:db8::1]":                  "[[2001:db8::1]:7347]",
		"2001:db8::1#" + fingerprint:     "[[2001:db8::1]:7347]",
		"":                               "error",
		":9":                             "error",
		"192.0.2.1:70000":                "error",
		"192.0.2.1:9#" + fingerprint[1:]: "error",
	} {
		_, addresses, err := resolve(t.Context(), join)
		got := fmt.Sprint(addresses)
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%q gives %v, %v; want %s", join, addresses, err, want)
		}
	}
}
