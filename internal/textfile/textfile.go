// Package textfile reads text as editors save it, and TOML in such a way that each mistake can be told with its line.
package textfile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

// Decode returns a whole file as UTF-8 with LF line ends and no byte order marks. Lines keep their numbers.
func Decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unmarkedEncoding(data).NewDecoder()), data)
	return lineEnds.Replace(string(text)), err
}

// unmarkedEncoding chooses among those that the docs name for a file with no byte order mark.
// The libraries that guess would misread some of them without a word.
func unmarkedEncoding(data []byte) encoding.Encoding {
	switch firstZero := bytes.IndexByte(data, 0); {
	case firstZero == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case firstZero == 1:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case utf8.Valid(data):
		return unicode.UTF8
	}
	return charmap.Windows1252
}
