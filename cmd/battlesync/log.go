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

const (
	maxWaitingLines = 10_000
	// errorLinePatience is how long an error waits to be written.
	errorLinePatience = 2 * time.Second
)

// lineQueue keeps the newest lines. zerolog's diode would too, but can miss a wake-up, and then holds a line until the next.
type lineQueue struct {
	lines chan queuedLine
	lost  atomic.Int64
	// stalled is set from an error's waiting in vain until a line is written.
	stalled atomic.Bool
}

type queuedLine struct {
	text    []byte
	written chan struct{} // nil if nobody waits
}

func (q *lineQueue) Write(line []byte) (int, error) {
	q.add(queuedLine{text: bytes.Clone(line)})
	return len(line), nil
}

// WriteLevel returns from an error only once it is written, since it may be the only record of a result that is about to be announced.
func (q *lineQueue) WriteLevel(level zerolog.Level, line []byte) (int, error) {
	if level != zerolog.ErrorLevel || q.stalled.Load() {
		return q.Write(line)
	}
	written := make(chan struct{})
	q.add(queuedLine{bytes.Clone(line), written})
	select {
	case <-written:
	case <-time.After(errorLinePatience):
		q.stalled.Store(true)
	}
	return len(line), nil
}

func (q *lineQueue) add(line queuedLine) {
	for {
		select {
		case q.lines <- line:
			return
		default:
		}
		select {
		case <-q.lines:
			q.lost.Add(1)
		default:
		}
	}
}

func (q *lineQueue) pass(line queuedLine, out io.Writer) {
	if lost := q.lost.Swap(0); lost > 0 {
		_, _ = fmt.Fprintf(out, `{"level":"warn","lines":%d,"message":"the log's reader was too slow, and lines were lost"}`+"\n", lost)
	}
	_, _ = out.Write(line.text) // there is nowhere to report a failure
	q.stalled.Store(false)
	if line.written != nil {
		close(line.written)
	}
}

// unblocked returns a writer that does not wait for out, and a function that does. A Windows console takes
// nothing while text in it is selected, as when the admin copies the join string, and that must not stop the battles.
func unblocked(out io.Writer) (_ io.Writer, flush func()) {
	q := &lineQueue{lines: make(chan queuedLine, maxWaitingLines)}
	flushing, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case line := <-q.lines:
				q.pass(line, out)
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
