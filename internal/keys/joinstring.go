package keys

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// DefaultPort is the UDP port of a server that was given no other, and DefaultRelayPort that of a relay.
const DefaultPort, DefaultRelayPort = 7347, 7348

// JoinString is "host:port#fingerprint-key-1ways". All but the host may be left out, and the last two need a fingerprint.
type JoinString struct {
	Host        string
	Port        uint16
	Fingerprint string
	Key         AdmissionKey
	// More are the other ways in.
	More []Way
}

// Way is an address of a server, or of its relay.
type Way struct {
	Host    string
	Port    uint16
	IsRelay bool
}

// WayTo returns the direct way to an address.
func WayTo(address netip.AddrPort) Way {
	return Way{Host: address.Addr().Unmap().String(), Port: address.Port()}
}

// ParseWay takes "host:port", or a host alone.
func ParseWay(address string, isRelay bool) (way Way, valid bool) {
	way.IsRelay = isRelay
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		host, digits = strings.Trim(address, "[]"), strconv.Itoa(int(way.usualPort()))
	}
	port, err := strconv.ParseUint(digits, 10, 16)
	way.Host, way.Port = host, uint16(port)
	return way, err == nil && port != 0 && host != "" && !strings.ContainsFunc(host, unicode.IsSpace)
}

func (w Way) usualPort() uint16 {
	if w.IsRelay {
		return DefaultRelayPort
	}
	return DefaultPort
}

func (w Way) String() string { return net.JoinHostPort(w.Host, strconv.Itoa(int(w.Port))) }

// wrapping is what gets copied with a join string: the server's label, a chat's quotes, the end of a sentence, and what makes it a link.
var wrapping = regexp.MustCompile("(?i)^\\s*(join string:)?[\\s\"'`<(*“”‘’„«]*(https?://)?|[\\s\"'`>)*“”‘’».,!]+$")

// unprettied undoes what a chat or an editor does within it.
var unprettied = strings.NewReplacer("/#", "#", "\u00ad", "", "\u200b", "", "\u200e", "", "\u2060", "", "\ufeff", "", "\u2010", "-", "\u2011", "-", "\u2013", "-", "\r", "", "\n", "")

// ParseJoinString has errors that are fit for players. They quote nothing from after the #, which may end up in a log.
func ParseJoinString(text string) (JoinString, error) {
	address, pin, pinned := strings.Cut(wrapping.ReplaceAllString(unprettied.Replace(text), ""), "#")
	first, valid := ParseWay(address, false)
	if !valid {
		return JoinString{}, fmt.Errorf("join string %q: it should look like host:port#fingerprint", address)
	}
	pin, waysText, hasWays := strings.Cut(strings.ToLower(pin), waysMark)
	fingerprint, keyText, keyed := strings.Cut(pin, "-")
	if pinned && !encodes(fingerprint, FingerprintBytes) {
		return JoinString{}, fmt.Errorf("join string %q: the part after # should be %d letters and digits; copy it again",
			address, fingerprintEncoding.EncodedLen(FingerprintBytes))
	}
	key, valid := ParseAdmissionKey(keyText)
	if keyed && !valid {
		return JoinString{}, fmt.Errorf("join string %q: the key after its first - should be %d letters and digits; copy it again",
			address, fingerprintEncoding.EncodedLen(admissionKeyBytes))
	}
	more, valid := decodeWays(waysText)
	if hasWays && !valid {
		return JoinString{}, fmt.Errorf("join string %q: its last part is cut short or changed; copy all of it again", address)
	}
	return JoinString{first.Host, first.Port, fingerprint, key, more}, nil
}

// Ways returns them all.
func (j JoinString) Ways() []Way { return append([]Way{{Host: j.Host, Port: j.Port}}, j.More...) }

// Address is the first "host:port", which is safe to show and to log.
func (j JoinString) Address() string { return j.Ways()[0].String() }

// String has the key.
func (j JoinString) String() string {
	text := j.Address()
	if j.Fingerprint != "" {
		text += "#" + j.Fingerprint
	}
	if j.Key != "" {
		text += "-" + string(j.Key)
	}
	if len(j.More) > 0 {
		text += waysMark + encodeWays(j.More)
	}
	return text
}
