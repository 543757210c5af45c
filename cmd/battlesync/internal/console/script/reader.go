package script

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLineBytes leaves room for the largest payload, in hex, many times over.
const maxLineBytes = 1 << 20

// Reader gives each line of a pipe or a file as soon as it is complete.
type Reader struct {
	lines *bufio.Scanner
	// rest has the lines that followed a lone CR.
	rest []string
}

// NewReader reads nothing yet.
func NewReader(source io.Reader) *Reader {
	lines := bufio.NewScanner(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines.Buffer(nil, maxLineBytes)
	return &Reader{lines: lines}
}

// ReadLine returns a line without its end, or io.EOF after the last.
func (r *Reader) ReadLine() (line string, _ error) {
	if len(r.rest) == 0 {
		scanned := r.lines.Scan()
		if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
			return "", fmt.Errorf("it is over %d MB long; is this a script?", maxLineBytes>>20)
		}
		if !scanned {
			return "", cmp.Or(r.lines.Err(), io.EOF)
		}
		r.rest = strings.Split(r.lines.Text(), "\r")
	}
	line, r.rest = strings.TrimPrefix(r.rest[0], "\ufeff"), r.rest[1:]
	if strings.ContainsAny(line, "\ufffd\x00") {
		return "", errors.New("it is neither UTF-8, nor UTF-16 with a byte order mark; save the script as UTF-8")
	}
	return line, nil
}
