package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/testkit"
)

// A line that was held back would leave the bubble with nothing to run, which fails it.
func TestALogLineDoesNotWaitForTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, out := io.Pipe()
		log, flush := unblocked(out)
		defer flush()
		lines := bufio.NewScanner(reader)
		for i := range 100_000 {
			_, _ = fmt.Fprintln(log, i)
			if !lines.Scan() || lines.Text() != fmt.Sprint(i) {
				t.Fatalf("line %d is %q", i, lines.Text())
			}
		}
	})
}

func TestAnUnreadLogKeepsItsNewestLinesAndCountsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, out := io.Pipe()
		log, flush := unblocked(out)
		for i := range maxWaitingLines + 4 {
			_, _ = fmt.Fprintln(log, i)
			synctest.Wait()
		}
		go func() { flush(); _ = out.Close() }()
		text, err := io.ReadAll(reader)
		testkit.Must(t, err)
		if lines := strings.Split(string(text), "\n"); len(lines) != maxWaitingLines+3 || !strings.Contains(lines[1], `"lines":3,`) || lines[2] != "4" {
			t.Errorf("%d lines, starting with %q", len(lines), lines[:3])
		}
	})
}

func TestAnErrorIsWrittenBeforeItsCallerGoesOnUnlessTheLogIsStuck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, out := io.Pipe()
		queue, flush := unblocked(out)
		log, began := zerolog.New(queue), time.Now()
		time.AfterFunc(time.Second, func() { bufio.NewScanner(reader).Scan() })
		for _, want := range []time.Duration{time.Second, time.Second + errorLinePatience, time.Second + errorLinePatience} {
			log.Error().Msg("a result")
			if waited := time.Since(began); waited != want {
				t.Errorf("waited until %v, want %v", waited, want)
			}
		}
		_ = reader.Close()
		flush()
	})
}
