package trace

import (
	"bytes"
	"fmt"
	"os"

	"github.com/battlesync/battlesync/internal/textfile"
)

// Load reads the trace file at path.
func Load(path string) (*Trace, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

// parse has errors of the form "name:LINE: cause".
func parse(name string, data []byte) (*Trace, error) {
	trace, err := parseTable(data)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	return trace, nil
}

func parseTable(data []byte) (*Trace, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return nil, errorAt(1, "this is a workbook or an archive; save it as CSV")
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, errorAt(1, "%w", err)
	}
	rows, err := findHeader(text)
	if err != nil {
		return nil, err
	}
	agents := builder{trackByName: map[string]*track{}}
	if err := rows.each(agents.add); err != nil {
		return nil, err
	}
	if err := rows.numbers.checkUnambiguous(rows.records.Comma); err != nil {
		return nil, err
	}
	return agents.finish(rows.fieldOf[columnYaw] >= 0 && !rows.unfilled[columnYaw])
}

// errorAt returns "LINE: cause". parse puts the file's name in front.
func errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%d: %w", line, fmt.Errorf(format, args...))
}

// quote makes the user's text safe and short enough to print.
func quote(text string) string { return fmt.Sprintf("%.48q", text) }
