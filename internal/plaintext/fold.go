package plaintext

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold gives one form to texts that differ only in case, accents, width, spacing or invisible characters. It has no control characters.
func Fold(text string) string {
	plain := strings.Map(func(r rune) rune {
		if !unicode.IsSpace(r) && unicode.In(r, unicode.Mn, unicode.Cf, unicode.Cc) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(text)))
	return strings.Join(strings.Fields(plain), " ")
}
