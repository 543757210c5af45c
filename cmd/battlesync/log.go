package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/rs/zerolog"
	"github.com/rs/zerolog/diode"
)

func isTerminal(file *os.File) bool {
	return isatty.IsTerminal(file.Fd()) || isatty.IsCygwinTerminal(file.Fd())
}

func newLogger(level string) (zerolog.Logger, error) {
	least, err := zerolog.ParseLevel(level)
	return zerolog.New(logOutput()).Level(least).With().Timestamp().Logger(), err
}

func logOutput() io.Writer {
	if isTerminal(os.Stderr) {
		return zerolog.ConsoleWriter{Out: os.Stderr, TimeFormat: time.TimeOnly}
	}
	return os.Stderr
}

// unblocked returns a writer that never waits for out, and a function that does. A Windows console takes
// nothing while text in it is selected, as when the host copies the join string, and that must not stop the battles.
func unblocked(out io.Writer) (_ io.Writer, flush func()) {
	const maxWaitingLines = 10_000
	plain := struct{ io.Writer }{out} // or it would be closed
	w := diode.NewWriter(plain, maxWaitingLines, 0, func(missed int) {
		_, _ = fmt.Fprintf(out, `{"level":"warn","lines":%d,"message":"the log's reader was too slow, and lines were lost"}`+"\n", missed)
	})
	return w, func() { _ = w.Close() } // it has no error to give
}
