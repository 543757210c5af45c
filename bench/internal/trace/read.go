package trace

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// Load reads the trace file at path.
func Load(path string) (*Trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return Read(path, file)
}

// Read reads a trace to its end. Its errors have the form "name:LINE: cause".
func Read(name string, r io.Reader) (*Trace, error) {
	trace, err := read(r)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	return trace, nil
}

func read(r io.Reader) (*Trace, error) {
	text, err := decodeText(r)
	if err != nil {
		return nil, err
	}
	head, err := readHeader(text)
	if err != nil {
		return nil, err
	}
	rows := newRowReader(text, head)
	agents := newBuilder()
	for {
		next, err := rows.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if err := agents.add(&next); err != nil {
			return nil, err
		}
	}
	if rows.firstLine == 0 {
		return nil, errorAt(head.line, "no rows under the header")
	}
	if err := rows.numbers.checkUnambiguous(head.separator); err != nil {
		return nil, err
	}
	return agents.finish(rows.hasValues(columnYaw))
}
