package trace

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// decodeText returns r with Unicode as UTF-8 and every line end as LF. Bytes of
// a legacy code page pass unchanged, so that distinct names stay distinct.
func decodeText(r io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReader(r)
	start, err := raw.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errorAt(1, "%w", err)
	}
	switch string(start) {
	case "PK\x03\x04", "\xd0\xcf\x11\xe0":
		return nil, errorAt(1, "this is a workbook or an archive; save it as CSV")
	}
	r = raw
	if wide := wideEncoding(string(start)); wide != nil {
		r = wide.NewDecoder().Reader(raw)
	}
	return bufio.NewReaderSize(transform.NewReader(r, &lineEnds{}), maxPreambleBytes), nil
}

// wideEncoding recognises UTF-16 and UTF-32 from a file's first four bytes.
func wideEncoding(start string) encoding.Encoding {
	switch {
	case start == "\xff\xfe\x00\x00", start == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case strings.HasPrefix(start, "\xff\xfe"), strings.IndexByte(start, 0) == 1:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case strings.HasPrefix(start, "\xfe\xff"), strings.IndexByte(start, 0) == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// lineEnds turns CRLF and a lone CR, which encoding/csv does not know, into LF.
type lineEnds struct{ afterCR bool }

func (l *lineEnds) Reset() { l.afterCR = false }

func (l *lineEnds) Transform(dst, src []byte, _ bool) (written, consumed int, err error) {
	if len(src) > len(dst) {
		src, err = src[:len(dst)], transform.ErrShortDst
	}
	if !l.afterCR && bytes.IndexByte(src, '\r') < 0 {
		return copy(dst, src), len(src), err
	}
	for _, b := range src {
		secondOfCRLF := l.afterCR && b == '\n'
		l.afterCR = b == '\r'
		if secondOfCRLF {
			continue
		}
		if l.afterCR {
			b = '\n'
		}
		dst[written] = b
		written++
	}
	return written, len(src), err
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
	if utf8.ValidString(name) {
		return strings.Clone(name)
	}
	runes := make([]rune, len(name))
	for i := range runes {
		runes[i] = charmap.Windows1252.DecodeByte(name[i])
	}
	return string(runes)
}
