package trace

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// These complete a sentence that starts with the cell.
var (
	errNotNumber = errors.New("is not a number")
	errNotFinite = errors.New("is not a finite number")
)

// numberParser reads a file's numbers, and holds them all to one decimal mark.
type numberParser struct {
	// mark is '.' or ',', or 0 until a number has one.
	mark      byte
	firstText string
	firstLine int
	// proven is set by a number whose mark cannot be a thousands separator.
	proven bool
}

func (p *numberParser) parse(text string, line int) (float64, error) {
	value, mark, err := parseNumber(text)
	if err != nil || mark == 0 {
		return value, err
	}
	if p.mark == 0 {
		p.mark, p.firstText, p.firstLine = mark, text, line
	}
	if mark != p.mark {
		return 0, fmt.Errorf("is ambiguous beside %s on line %d; use one decimal mark and no thousands separators",
			quote(p.firstText), p.firstLine)
	}
	p.proven = p.proven || !maybeThousands.MatchString(text)
	return value, nil
}

var maybeThousands = regexp.MustCompile(`^[-+\x{2212}]?[1-9]\d{0,2}[.,]\d{3}$`)

// checkUnambiguous fails if every mark in the file could separate thousands,
// unless it is the decimal mark that goes with the file's field separator.
func (p *numberParser) checkUnambiguous(separator rune) error {
	customary := byte('.')
	if separator == ';' {
		customary = ','
	}
	if p.mark == 0 || p.proven || p.mark == customary {
		return nil
	}
	return errorAt(p.firstLine, "%s is ambiguous: %q may mark decimals or thousands; write %s or %s",
		quote(p.firstText), p.mark, quote(p.firstText+"0"), quote(strings.ReplaceAll(p.firstText, string(p.mark), "")))
}

func isNumber(text string) bool {
	_, _, err := parseNumber(text)
	return err == nil
}

// parseNumber takes the last point or comma as the decimal mark, and returns it, or 0.
func parseNumber(text string) (value float64, mark byte, err error) {
	markAt := -1
	for i := range len(text) {
		switch text[i] {
		case '.', ',':
			mark, markAt = text[i], i
		case '_', 'x', 'X': // Go's own syntax, which ParseFloat would accept.
			return 0, 0, errNotNumber
		}
	}
	if mark == ',' {
		text = text[:markAt] + "." + text[markAt+1:]
	}
	value, err = strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		value, err = strconv.ParseFloat(plainDigits(text, mark), 64)
	}
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return 0, 0, errNotFinite
	case err != nil:
		return 0, 0, errNotNumber
	}
	return value, mark, nil
}

var (
	groupedDigits   = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.,' \x{2019}\x{a0}\x{202f}]\d{3})+$`)
	groupSeparators = strings.NewReplacer(".", "", ",", "", "'", "", " ", "", "\u2019", "", "\u00a0", "", "\u202f", "")
)

// plainDigits undoes a spreadsheet's typography: the minus sign and digits in
// groups of three. The decimal mark, which was mark, is already a point.
func plainDigits(text string, mark byte) string {
	text = strings.Replace(text, "\u2212", "-", 1)
	whole := text
	if mark != 0 {
		whole = text[:strings.LastIndexByte(text, '.')]
	}
	// A mark that repeats is no decimal mark: "1.234.567" is not 1234.567.
	if strings.IndexByte(whole, mark) >= 0 || !groupedDigits.MatchString(whole) {
		return text
	}
	return groupSeparators.Replace(whole) + text[len(whole):]
}
