package trace

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/transform"

	"github.com/battlesync/battlesync/internal/textfile"
)

// decodeText returns r with Unicode as UTF-8 and every line end as LF. Bytes of
// a legacy code page pass unchanged, so that distinct names stay distinct.
func decodeText(r io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReader(r)
	start, err := raw.Peek(textfile.SignatureBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errorAt(1, "%w", err)
	}
	switch string(start) {
	case "PK\x03\x04", "\xd0\xcf\x11\xe0":
		return nil, errorAt(1, "this is a workbook or an archive; save it as CSV")
	}
	return bufio.NewReaderSize(transform.NewReader(raw, textfile.NewDecoder(start)), maxPreambleBytes), nil
}

// trimCell removes white space, a byte order mark, which joined files have in
// the middle, and the end-of-file mark that Windows' copy command appends.
func trimCell(cell string) string {
	cell = strings.TrimPrefix(cell, "\ufeff")
	return strings.TrimSpace(strings.TrimSuffix(cell, "\x1a"))
}

// label returns a name as valid UTF-8 that does not keep its row in memory.
// Other bytes are shown as Windows-1252, which affects only how they print.
func label(name string) string {
	return strings.Clone(textfile.ToUTF8(name))
}
