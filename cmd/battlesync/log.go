package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/rs/zerolog"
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

const maxWaitingLines = 10_000

// lineQueue keeps the newest lines. zerolog's diode would too, but can miss a wake-up, and then holds a line until the next.
type lineQueue struct {
	lines chan []byte
	lost  atomic.Int64
}

func (q *lineQueue) Write(line []byte) (int, error) {
	for kept := bytes.Clone(line); ; {
		select {
		case q.lines <- kept:
			return len(line), nil
		default:
		}
		select {
		case <-q.lines:
			q.lost.Add(1)
		default:
		}
	}
}

// unblocked returns a writer that never waits for out, and a function that does. A Windows console takes
// nothing while text in it is selected, as when the host copies the join string, and that must not stop the battles.
func unblocked(out io.Writer) (_ io.Writer, flush func()) {
	q := &lineQueue{lines: make(chan []byte, maxWaitingLines)}
	flushing, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case line := <-q.lines:
				if lost := q.lost.Swap(0); lost > 0 {
					_, _ = fmt.Fprintf(out, `{"level":"warn","lines":%d,"message":"the log's reader was too slow, and lines were lost"}`+"\n", lost)
				}
				_, _ = out.Write(line) // there is nowhere to report a failure
			case <-flushing:
				if len(q.lines) == 0 {
					return
				}
			}
		}
	}()
	return q, sync.OnceFunc(func() {
		close(flushing)
		<-stopped
	})
}
