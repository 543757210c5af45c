package campaign

import (
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// CommitID numbers a Commit.
type CommitID uint64

// Commit is an effect that stores its Records, all or none, together with every earlier Record.
// Nobody hears of the change until the driver calls Settle.
type Commit struct {
	ID      CommitID
	Records []Record
}

// Failure is why a Commit was not stored.
type Failure struct {
	// Cause is for players.
	Cause string
	// InDoubt means that a crash may yet bring the Commit back, whole.
	InDoubt bool
}

// commit calls settled with nil once the records are on the disk.
func (c *Campaign) commit(records []Record, settled func(*Failure)) {
	c.lastCommit++
	c.commits[c.lastCommit] = settled
	c.do(Commit{c.lastCommit, records})
}

// Settle gives a Commit's outcome: nil for success.
func (c *Campaign) Settle(now time.Time, id CommitID, failure *Failure) {
	c.now = now
	settled := c.commits[id]
	delete(c.commits, id)
	settled(failure)
}

// IsQuiet reports whether all commits are settled, and the games of all connected players have seen their receipts and results.
func (c *Campaign) IsQuiet() bool {
	for _, p := range c.players {
		if p.connected && (len(c.receipts[p.profile.id]) > 0 || p.outcome != nil && !p.outcomeIsOwed) {
			return false
		}
	}
	return len(c.commits) == 0
}

// answerLater returns what answers a request, unless its connection has ended by then.
func (c *Campaign) answerLater(p *player, request wire.Request) func(wire.Message) {
	connection := p.connections
	return func(answer wire.Message) {
		if p.connections == connection {
			c.answer(p, request, answer)
		}
	}
}

// refusal names what was not saved, as in "the trade".
func (f *Failure) refusal(what string) *wire.Reply {
	if f.InDoubt {
		return no(wire.ReasonInterrupted, "%s, so %s may not have counted; if it has, that shows after a restart", f.Cause, what)
	}
	return no(wire.ReasonNotSaved, "%s, so %s is refused; tell the admin", f.Cause, what)
}

// isStored reports whether a request changes records that are kept in the background.
func isStored(request wire.Message) bool {
	switch request.(type) {
	case *wire.Configure, *wire.ReportStatus, *wire.JoinGuild, *wire.SetCharacter, *wire.SetBlock, *wire.SetWorld:
		return true
	}
	return false
}

// answerOnceSaved holds an answer back until the records that its request has changed are on the disk.
func (c *Campaign) answerOnceSaved(p *player, request wire.Request, granted wire.Message) {
	answer := c.answerLater(p, request)
	c.commit(nil, func(failure *Failure) {
		if failure != nil {
			answer(no(wire.ReasonNotSaved, "%s, so the change holds but may not outlast the server; tell the admin", failure.Cause))
		} else {
			answer(granted)
		}
	})
}
