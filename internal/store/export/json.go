package export

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/battlesync/battlesync/internal/plaintext"
	"github.com/battlesync/battlesync/internal/store"
)

// JSON writes one array of [store.Result], oldest first, one to a line.
func JSON(w io.Writer, dataDir string) error {
	return format{opening: "[\n", separator: ",\n", closing: "\n]\n", empty: "[]\n", render: renderJSON}.list(w, dataDir)
}

func renderJSON(out *bytes.Buffer, r store.Result) error {
	compact, err := json.Marshal(r)
	if err != nil {
		return err
	}
	// Marshal lets DEL, C1 and bidi controls through. They can only be in strings, where the escape
	// decodes to the same text.
	out.WriteString(plaintext.Escape(string(compact), ""))
	return nil
}
