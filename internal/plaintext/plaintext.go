// Package plaintext keeps others' text from steering a terminal.
package plaintext

import (
	"fmt"
	"strings"
	"unicode"
)

// SteersDisplay reports whether r could command a terminal, break a line or reorder the text around
// it. All such runes fit in four hex digits. Joiners pass, since Persian and emoji need them.
func SteersDisplay(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Escape spells as \uXXXX each rune that steers a display and is not in keep. Bytes that are not
// UTF-8 become U+FFFD.
func Escape(text, keep string) string {
	var escaped strings.Builder
	for _, r := range text {
		if SteersDisplay(r) && !strings.ContainsRune(keep, r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
