package ping

import (
	"fmt"
	"strings"
)

type grade string

const (
	fine    grade = "ok"
	warning grade = "warn"
	fault   grade = "FAULT"
)

// finding is how a step ended.
type finding struct {
	grade  grade
	what   string
	advice []string
}

func (g grade) saying(format string, args ...any) finding {
	return finding{grade: g, what: fmt.Sprintf(format, args...)}
}

func (f finding) advising(advice ...string) finding {
	f.advice = append(f.advice, advice...)
	return f
}

func (f finding) format(step string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%-5s  %-8s  %s\n", f.grade, step, f.what)
	for _, line := range f.advice {
		fmt.Fprintf(&text, "%17s- %s\n", "", line)
	}
	return text.String()
}
