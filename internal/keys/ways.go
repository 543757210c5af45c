package keys

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"net/netip"
	"regexp"
)

// A join string's further ways are base32, which no chat takes for markup. docs/protocol.md has the layout.
const (
	// waysMark ends in a digit that base32 lacks, so no key starts with it.
	waysMark = "-1"
	// MaxMoreWays bounds the addresses that a join string has a client try.
	MaxMoreWays   = 8
	checksumBytes = 2
)

// A way's first byte.
const (
	ipv4Tag, ipv6Tag, nameTag, hostMask = 0, 1, 2, 3
	portFlag, relayFlag                 = 4, 8
)

var hostName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,253}$`)

// CanFollow reports whether a way can be among a join string's More.
func (w Way) CanFollow() bool {
	ip, err := netip.ParseAddr(w.Host)
	return err == nil && ip.Zone() == "" || hostName.MatchString(w.Host)
}

func checksum(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:checksumBytes]
}

func encodeWays(ways []Way) string {
	var data []byte
	for _, way := range ways {
		tag, body := byte(nameTag), append([]byte{byte(len(way.Host))}, way.Host...)
		if ip, err := netip.ParseAddr(way.Host); err == nil {
			tag, body = ipv6Tag, ip.AsSlice()
			if ip.Is4() {
				tag = ipv4Tag
			}
		}
		if way.Port != way.usualPort() {
			tag, body = tag|portFlag, binary.LittleEndian.AppendUint16(body, way.Port)
		}
		if way.IsRelay {
			tag |= relayFlag
		}
		data = append(append(data, tag), body...)
	}
	return fingerprintEncoding.EncodeToString(append(data, checksum(data)...))
}

func decodeWays(text string) (ways []Way, valid bool) {
	data, _ := fingerprintEncoding.DecodeString(text)
	end := len(data) - checksumBytes
	if end <= 0 || !encodes(text, len(data)) || !bytes.Equal(data[end:], checksum(data[:end])) {
		return nil, false
	}
	for rest := data[:end]; len(rest) > 0; {
		way, after, valid := cutWay(rest)
		if !valid || len(ways) == MaxMoreWays {
			return nil, false
		}
		ways, rest = append(ways, way), after
	}
	return ways, true
}

func cutWay(data []byte) (way Way, rest []byte, valid bool) {
	tag, rest := data[0], data[1:]
	if tag >= 2*relayFlag || tag&hostMask > nameTag || len(rest) == 0 {
		return way, nil, false
	}
	hostBytes := [...]int{ipv4Tag: 4, ipv6Tag: 16, nameTag: 1 + int(rest[0])}[tag&hostMask]
	size := hostBytes
	if tag&portFlag != 0 {
		size += 2
	}
	if len(rest) < size {
		return way, nil, false
	}
	way.IsRelay = tag&relayFlag != 0
	way.Host, way.Port = string(rest[1:hostBytes]), way.usualPort()
	if ip, _ := netip.AddrFromSlice(rest[:hostBytes]); tag&hostMask != nameTag {
		way.Host = ip.String()
	}
	if tag&portFlag != 0 {
		way.Port = binary.LittleEndian.Uint16(rest[hostBytes:])
	}
	return way, rest[size:], way.Port != 0 && way.CanFollow()
}
