package netcode

import (
	"time"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/handshake"
)

const (
	// MaxDatagramBytes is the largest UDP payload that a connection sends. A relay's header makes it 1,200.
	MaxDatagramBytes = envelope.MaxOwnBytes
	// DefaultTimeout is the silence that closes a link.
	DefaultTimeout = 5 * time.Second
	// MinTimeout leaves an idle link time to be pinged and to answer.
	MinTimeout = 2 * pingAfter

	// helloTimeout is as long as a dialler waits for an answer, and on a slow path leaves time for several tries.
	helloTimeout = handshake.Patience
	pingAfter    = time.Second
	// A closing link tries to deliver its queued events for drainTimeout, or until it has heard nothing for drainSilence.
	drainTimeout, drainSilence = 5 * time.Second, 2 * time.Second
	// It then repeats an unanswered goodbye for goodbyeTimeout. On a slow path, waiting to learn each one's fate leaves too few tries.
	goodbyeTimeout, goodbyeEvery = time.Second, 125 * time.Millisecond

	// Datagrams that may wait for a Conn's owner; more are dropped. Those from
	// other addresses than the peer's count apart, so that forgeries cannot crowd it out.
	inboxQuota         = 256
	inboxStrangerQuota = 16

	// maxHelloBytes bounds messages on an accepted Conn until its owner calls LimitMessages.
	maxHelloBytes = 16 << 10
	// maxBacklogBytes of unsent messages on one stream close the link.
	maxBacklogBytes = 8 << 20
)
