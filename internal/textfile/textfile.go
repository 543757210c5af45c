// Package textfile reads text in the encodings and with the line ends that editors save it with,
// and TOML in such a way that each mistake can be told with its line.
package textfile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// SignatureBytes is how much of a file's start tells its encoding.
const SignatureBytes = 4

// Decode returns a whole file as UTF-8 with LF line ends and no byte order marks. Lines keep their numbers.
func Decode(data []byte) (string, error) {
	data, _, err := transform.Bytes(NewDecoder(data), data)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for line := range strings.Lines(string(data)) {
		// Joined files have marks in the middle, and may differ in their encodings.
		text.WriteString(ToUTF8(strings.TrimPrefix(line, "\ufeff")))
	}
	return strings.TrimSuffix(text.String(), "\x1a"), nil // Windows' copy command appends it.
}

// NewDecoder turns the file that begins with start into UTF-8 with LF line ends. Bytes of a legacy
// code page pass unchanged, so that distinct names stay distinct, and so does UTF-8's byte order mark.
func NewDecoder(start []byte) transform.Transformer {
	if wide := wideEncoding(string(start[:min(len(start), SignatureBytes)])); wide != nil {
		return transform.Chain(wide.NewDecoder(), &lineEnds{})
	}
	return &lineEnds{}
}

// ToUTF8 reads text that is not valid UTF-8 as Windows-1252.
func ToUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	runes := make([]rune, len(text))
	for i := range runes {
		runes[i] = charmap.Windows1252.DecodeByte(text[i])
	}
	return string(runes)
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

// lineEnds turns CRLF and a lone CR into LF.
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
