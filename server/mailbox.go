package server

import "sync"

// mailbox passes values between goroutines, and never blocks the sender. It has no bound
// of its own: each user posts at most a few values per player, under that player's rate limits.
type mailbox[T any] struct {
	ready chan struct{} // signalled after a post

	mu     sync.Mutex
	posted []T
	closed bool
}

func newMailbox[T any]() *mailbox[T] { return &mailbox[T]{ready: make(chan struct{}, 1)} }

// post fails once the mailbox is closed.
func (m *mailbox[T]) post(value T) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return false
	}
	m.posted = append(m.posted, value)
	m.signal()
	return true
}

func (m *mailbox[T]) signal() { signal(m.ready) }

// signal never blocks. The channel should hold one.
func signal(ready chan<- struct{}) {
	select {
	case ready <- struct{}{}:
	default:
	}
}

func (m *mailbox[T]) take() []T {
	m.mu.Lock()
	defer m.mu.Unlock()
	posted := m.posted
	m.posted = nil
	return posted
}

// close refuses further posts. What is already there can still be taken.
func (m *mailbox[T]) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = true
}
