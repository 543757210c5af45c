package textfile

import (
	"strings"
	"testing"
)

func TestNestingIsBounded(t *testing.T) {
	for _, brackets := range [][2]string{{"[", "]"}, {"{a = ", "}"}} {
		for depth, allowed := range map[int]bool{maxDepth - 1: true, maxDepth + 1: false, 9000: false} {
			text := "first = [[1], [2]]\na = " + strings.Repeat(brackets[0], depth) + "1" + strings.Repeat(brackets[1], depth)
			_, err := TOML{Fold: strings.ToLower}.Read([]byte(text))
			if allowed != (err == nil) || err != nil && !strings.HasPrefix(err.Error(), "2: brackets are nested") {
				t.Errorf("%d of %s: %v", depth, brackets[0], err)
			}
		}
	}
}
