package console

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
)

// origin is the command that an answer or a refusal is for.
type origin struct {
	line    int
	command string
}

func (o origin) head(kind string) record.Fields {
	return record.Of("type", kind, "line", o.line, "command", o.command)
}

// printer writes whole records, from any goroutine, and counts the failures among them.
type printer struct {
	streams Streams
	json    bool
	onError func(error)

	mu                     sync.Mutex
	muted                  map[string]bool
	failed, firstFailureAt int
}

func (p *printer) open(streams Streams, json bool, onError func(error)) {
	p.streams, p.json, p.onError = streams, json, onError
	p.muted = map[string]bool{"acted": !json, "stance_changed": !json, "visuals_arrived": !json}
}

func (p *printer) mute(event string, muted bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.muted[event] = muted
}

func (p *printer) event(scope, name string, fields record.Fields) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.muted[name]:
	case p.json:
		p.write(p.streams.Out, slices.Concat(record.Of("type", "event", "event", name, "scope", scope), fields).JSON())
	default:
		p.write(p.streams.Out, fields.Text("* "+name))
	}
}

func (p *printer) answer(to origin, fields record.Fields) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.json:
		p.write(p.streams.Out, slices.Concat(to.head("answer"), fields).JSON())
	case to.command == "help":
		p.write(p.streams.Out, fields[0].Value.(string))
	case to.command == "wait" || to.command == "sleep":
	default:
		p.write(p.streams.Out, fields.Text("ok "+to.command))
	}
}

func (p *printer) refusal(to origin, err error, expected bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !expected {
		p.failed++
		if p.failed == 1 || to.line < p.firstFailureAt {
			p.firstFailureAt = to.line
		}
	}
	reason, detail := record.Reason(err)
	text := record.Printable(fmt.Sprintf("%s: %s (%s)", to.command, detail, reason))
	switch {
	case p.json:
		p.write(p.streams.Out, to.head("refusal").With("reason", reason, "detail", detail, "expected", expected).JSON())
	case expected:
		p.write(p.streams.Out, "ok, refused "+text)
	case p.streams.Interactive:
		p.write(p.streams.Err, "error: "+text)
	default:
		p.write(p.streams.Err, fmt.Sprintf("line %d: %s", to.line, text))
	}
}

func (p *printer) write(to io.Writer, text string) {
	if _, err := io.WriteString(to, text+"\n"); err != nil {
		p.onError(fmt.Errorf("cannot print: %w", err))
	}
}

func (p *printer) failures() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch p.failed {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("the command on line %d failed", p.firstFailureAt)
	}
	return fmt.Errorf("%d commands failed, the first on line %d", p.failed, p.firstFailureAt)
}

// hint is for a person only.
func (p *printer) hint(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.streams.Interactive && !p.json {
		p.write(p.streams.Out, text)
	}
}
