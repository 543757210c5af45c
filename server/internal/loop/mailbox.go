// Package loop has what the loops of the lobby and of the scenes share: mailboxes, the watch for pauses, and messages over connections.
package loop

import "sync"

// Mailbox passes values between goroutines, and never blocks the sender. It has no bound
// of its own: each user posts at most a few values per player, under that player's rate limits.
type Mailbox[T any] struct {
	Ready chan struct{} // signalled after a post

	mu     sync.Mutex
	posted []T
	closed bool
}

func NewMailbox[T any]() *Mailbox[T] { return &Mailbox[T]{Ready: make(chan struct{}, 1)} }

// Post fails once the mailbox is closed.
func (m *Mailbox[T]) Post(value T) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return false
	}
	m.posted = append(m.posted, value)
	m.Wake()
	return true
}

func (m *Mailbox[T]) Wake() { Signal(m.Ready) }

// Signal never blocks. The channel should hold one.
func Signal(ready chan<- struct{}) {
	select {
	case ready <- struct{}{}:
	default:
	}
}

func (m *Mailbox[T]) Take() []T {
	m.mu.Lock()
	defer m.mu.Unlock()
	posted := m.posted
	m.posted = nil
	return posted
}

// Close refuses further posts. What is already there can still be taken.
func (m *Mailbox[T]) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = true
}
