package client

import (
	"context"

	"github.com/battlesync/battlesync/netcode/wire"
)

// slowAnswer is a request that a battle's result may answer. On a narrow link that takes longer than a caller may wait.
type slowAnswer struct {
	question any
	// reply and err are set before answered is closed.
	reply    wire.Message
	err      error
	answered chan struct{}
}

func (a *slowAnswer) isResult() bool {
	switch a.reply.(type) {
	case *wire.Outcome, *wire.Recalled:
		return true
	}
	return false
}

// askForResult is ask, but a caller who gave up and repeats its question gets the result that is already
// on its way. Each copy would queue behind the last, and none would ever come in time.
func (c *Client) askForResult(ctx context.Context, question any, message wire.Message) (wire.Message, error) {
	c.mu.Lock()
	earlier := c.abandoned
	c.mu.Unlock()
	if earlier != nil && earlier.question == question {
		if err := c.awaitAnswer(ctx, earlier); err != nil {
			return nil, err
		}
		if earlier.isResult() { // any other answer may be out of date
			return earlier.reply, nil
		}
	}
	a := &slowAnswer{question: question, answered: make(chan struct{})}
	c.mu.Lock()
	err := c.request(message, func(reply wire.Message) {
		if a.reply, a.err = reply, refusalIn(reply); reply == nil {
			a.err = c.err
		}
		close(a.answered)
	})
	c.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if err := c.awaitAnswer(ctx, a); err != nil {
		return nil, err
	}
	return a.reply, a.err
}

// awaitAnswer fails only with the context.
func (c *Client) awaitAnswer(ctx context.Context, a *slowAnswer) (err error) {
	select {
	case <-a.answered:
	case <-ctx.Done():
		err = ctx.Err()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		c.abandoned = a
	} else if c.abandoned == a {
		c.abandoned = nil
	}
	return err
}
