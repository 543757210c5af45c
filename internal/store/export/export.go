// Package export lists the stored results for people, programs and spreadsheets. Text that players
// chose stays text in each form, and nothing is written unless the database opens.
package export

import (
	"bytes"
	"io"

	"github.com/battlesync/battlesync/internal/store"
)

// format is the frame around one form's results.
type format struct {
	opening, separator, closing string
	// empty is the whole output when there are no results.
	empty  string
	render func(*bytes.Buffer, store.Result) error
}

// Source calls each with one result after another, until either fails.
type Source func(each func(store.Result) error) error

func stored(dataDir string) Source {
	return func(each func(store.Result) error) error { return store.Read(dataDir, each) }
}

func (f format) list(w io.Writer, dataDir string) error { return f.write(w, stored(dataDir)) }

// write makes one write for each result. After an error it leaves the frame open, so that the output
// does not pass for complete.
func (f format) write(w io.Writer, results Source) error {
	var block bytes.Buffer
	prefix, ending := f.opening, f.empty
	err := results(func(r store.Result) error {
		block.WriteString(prefix)
		prefix, ending = f.separator, f.closing
		if err := f.render(&block, r); err != nil {
			return err
		}
		_, err := block.WriteTo(w)
		return err
	})
	if err != nil || ending == "" {
		return err
	}
	_, err = io.WriteString(w, ending)
	return err
}
