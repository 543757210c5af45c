// Package prompt edits a line on a terminal, while other lines are printed above it.
package prompt

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/script"
)

// Prompt is a terminal in raw mode. One goroutine may read while others write.
type Prompt struct {
	out      *os.File
	editor   *term.Terminal
	restore  func() error
	closed   atomic.Bool
	complete func(before []string) []string
}

// Available reports whether both files are terminals.
func Available(in, out *os.File) bool {
	return term.IsTerminal(int(in.Fd())) && term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
}

// Open takes the terminal over until Close. complete returns what may follow some words.
func Open(in, out *os.File, complete func(before []string) []string) (*Prompt, error) {
	restoreOutput, err := enableEscapes(out)
	if err != nil {
		return nil, err
	}
	state, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, errors.Join(err, restoreOutput())
	}
	p := &Prompt{out: out, complete: complete}
	p.restore = func() error { return errors.Join(term.Restore(int(in.Fd()), state), restoreOutput()) }
	p.editor = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, screen{p}}, "> ")
	p.editor.AutoCompleteCallback = p.onKey
	return p, nil
}

// screen keeps a ReadLine that outlives Close from drawing.
type screen struct{ *Prompt }

func (s screen) Write(data []byte) (int, error) {
	if s.closed.Load() {
		return len(data), nil
	}
	return s.out.Write(data)
}

// ReadLine returns io.EOF at Ctrl-C, and at Ctrl-D on an empty line.
func (p *Prompt) ReadLine() (string, error) {
	p.fit()
	line, err := p.editor.ReadLine()
	if errors.Is(err, term.ErrPasteIndicator) {
		err = nil
	}
	return line, err
}

// Write prints whole lines above the one being typed.
func (p *Prompt) Write(lines []byte) (int, error) {
	p.fit()
	return p.editor.Write(lines)
}

// fit follows the window's size by asking, since Windows has no signal for it.
func (p *Prompt) fit() {
	if width, height, err := term.GetSize(int(p.out.Fd())); err == nil && width > 0 {
		_ = p.editor.SetSize(width, height) // the next write fails too
	}
}

// Close wipes the prompt and gives the terminal back as it was.
func (p *Prompt) Close() error {
	p.closed.Store(true)
	_, err := io.WriteString(p.out, "\r\x1b[K")
	return errors.Join(err, p.restore())
}

func (p *Prompt) onKey(line string, cursor int, key rune) (newLine string, newCursor int, handled bool) {
	if key != '\t' {
		return "", 0, false
	}
	head, choices := Complete(line[:cursor], p.complete)
	if len(choices) > 0 {
		_, _ = p.Write([]byte(strings.Join(choices, "  ") + "\n")) // only a hint
	}
	return head + line[cursor:], len(head), true
}

// Complete returns what the Tab key makes of the text before the cursor or, if it can add nothing, the choices.
// In a raw command it types a tab.
func Complete(typed string, following func(before []string) []string) (completed string, choices []string) {
	start := strings.LastIndexByte(typed, ' ') + 1
	if open := strings.LastIndexByte(typed, '"'); strings.Count(typed, `"`)%2 == 1 {
		start = open
	}
	if whole, _ := script.Parse(typed); whole.Raw != "" && strings.ContainsRune(whole.Raw, ' ') {
		return typed + script.TabMark, nil
	}
	var before []string
	if line, _ := script.Parse(typed[:start]); line.Command != "" {
		before = append(before, line.Command)
		for _, word := range line.Words {
			before = append(before, word.Text)
		}
	}
	begun := strings.ToLower(strings.TrimPrefix(typed[start:], `"`))
	for _, choice := range following(before) {
		if strings.HasPrefix(strings.ToLower(strings.TrimPrefix(choice, `"`)), begun) {
			choices = append(choices, choice)
		}
	}
	switch shared := sharedPrefix(choices); {
	case len(choices) == 1 && !strings.HasSuffix(shared, "="):
		return typed[:start] + shared + " ", nil
	case len(shared) > len(typed)-start:
		return typed[:start] + shared, nil
	}
	return typed, choices
}

func sharedPrefix(words []string) (shared string) {
	for i, word := range words {
		if i == 0 {
			shared = word
		}
		for !strings.HasPrefix(word, shared) {
			_, sizeBytes := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-sizeBytes]
		}
	}
	return shared
}
