package export

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/battlesync/battlesync/internal/plaintext"
)

// formulaStarts are = + - @, their full-width forms, tab and CR.
const formulaStarts = "=+-@＝＋－＠\t\r"

func numberCell[T int64 | uint32](n T) string { return strconv.FormatInt(int64(n), 10) }

// textCell makes a CSV field that a spreadsheet will not run. Controls are escaped because CSV gets
// printed to terminals too. It does its own quoting since encoding/csv, set to CRLF, drops a lone CR.
func textCell(text string) string {
	text = plaintext.Escape(text, "\t\r\n")
	if startsFormula(text) {
		text = "'" + text
	}
	if strings.ContainsAny(text, "\",;\t\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// startsFormula looks past spaces and invisible characters, which an import may trim.
func startsFormula(text string) bool {
	for _, r := range text {
		if strings.ContainsRune(formulaStarts, r) {
			return true
		}
		if !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) {
			return false
		}
	}
	return false
}
