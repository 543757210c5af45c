package textfile

import "testing"

func TestDecode(t *testing.T) {
	const want = "é\n\nb\n"
	for name, data := range map[string]string{
		"UTF-8":            want,
		"byte order marks": "\ufeffé\n\n\ufeffb\n",
		"CRLF":             "é\r\n\r\nb\r\n",
		"CR":               "é\r\rb\r",
		"Windows-1252":     "\xe9\r\n\r\nb\r\n",
		"UTF-16LE":         "\xff\xfe\xe9\x00\r\x00\n\x00\n\x00b\x00\n\x00",
		"UTF-16BE, bare":   "\x00\xe9\x00\n\x00\n\x00b\x00\n",
	} {
		if got, err := Decode([]byte(data)); got != want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
