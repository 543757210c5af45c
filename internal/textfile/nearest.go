package textfile

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxComparedBytes bounds the work that one absurd name can cause.
const maxComparedBytes = 128

// Nearest returns the one of names, which must not be empty, that is most like a misspelt name once
// both are folded. Of equals it is the first.
func Nearest(name string, names []string, fold func(string) string) string {
	name = fold(strings.ToValidUTF8(name[:min(len(name), maxComparedBytes)], ""))
	return slices.MinFunc(names, func(a, b string) int {
		return cmp.Compare(EditDistance(name, fold(a)), EditDistance(name, fold(b)))
	})
}

// EditDistance runs from 0, for the same text, to 1.
func EditDistance(a, b string) float64 {
	return float64(levenshtein.ComputeDistance(a, b)) / float64(max(utf8.RuneCountInString(a), utf8.RuneCountInString(b), 1))
}
