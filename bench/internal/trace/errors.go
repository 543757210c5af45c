package trace

import "fmt"

// errorAt returns "LINE: cause". Read puts the file's name in front.
func errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%d: %w", line, fmt.Errorf(format, args...))
}

// quote makes the user's text safe and short enough to print.
func quote(text string) string {
	runes := 0
	for offset := range text {
		if runes == maxQuotedRunes {
			return fmt.Sprintf("%q...", text[:offset])
		}
		runes++
	}
	return fmt.Sprintf("%q", text)
}
