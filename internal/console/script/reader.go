package script

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/transform"

	"github.com/battlesync/battlesync/internal/textfile"
)

// maxLineBytes leaves room for the largest payload, in hex, many times over.
const maxLineBytes = 1 << 20

// Reader gives each line of a pipe or a file as soon as it is complete, in any encoding that textfile knows.
type Reader struct {
	source io.Reader
	lines  *bufio.Scanner
}

// NewReader reads nothing yet.
func NewReader(source io.Reader) *Reader { return &Reader{source: source} }

// ReadLine returns a line without its end, or io.EOF after the last.
func (r *Reader) ReadLine() (string, error) {
	if r.lines == nil {
		buffered := bufio.NewReader(r.source)
		r.lines = bufio.NewScanner(transform.NewReader(buffered, textfile.NewDecoder(signature(buffered))))
		r.lines.Buffer(nil, maxLineBytes)
	}
	if r.lines.Scan() {
		// Windows' copy command ends a file with Ctrl-Z.
		return textfile.ToUTF8(strings.TrimSuffix(strings.TrimPrefix(r.lines.Text(), "\ufeff"), "\x1a")), nil
	}
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", fmt.Errorf("it is over %d MB long; is this a script?", maxLineBytes>>20)
	case err != nil:
		return "", err
	}
	return "", io.EOF
}

// signature waits for no more bytes than it needs, since the writer may be waiting for an answer.
func signature(source *bufio.Reader) []byte {
	start, _ := source.Peek(2) // a short input has no signature
	if mayBeUTF32 := string(start) == "\xff\xfe" || string(start) == "\x00\x00"; mayBeUTF32 {
		start, _ = source.Peek(textfile.SignatureBytes)
	}
	return start
}
