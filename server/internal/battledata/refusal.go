package battledata

import (
	"fmt"
	"strings"

	"github.com/battlesync/battlesync/internal/plaintext"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	maxDetailBytes = 349
	maxQuotedBytes = 64
)

// Refusal says why a line or a change was refused.
type Refusal struct {
	Reason wire.Reason
	// Detail is for people. It is valid wire text of under 350 bytes.
	Detail string
}

func refuse(reason wire.Reason, format string, args ...any) *Refusal {
	detail := strings.Map(func(r rune) rune {
		if plaintext.SteersDisplay(r) {
			return '?'
		}
		return r
	}, fmt.Sprintf(format, args...))
	return &Refusal{reason, clip(detail, maxDetailBytes)}
}

func malformed(format string, args ...any) *Refusal {
	return refuse(wire.ReasonMalformed, format, args...)
}

// quote keeps a sender's text short enough to leave room for the advice after it.
func quote(text string) string {
	return `"` + clip(strings.ToValidUTF8(text, "?"), maxQuotedBytes) + `"`
}

func clip(text string, limitBytes int) string {
	const ellipsis = "..."
	if len(text) <= limitBytes {
		return text
	}
	return strings.ToValidUTF8(text[:limitBytes-len(ellipsis)], "") + ellipsis
}
