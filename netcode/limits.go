package netcode

import "time"

const (
	// MaxDatagramBytes is the largest UDP payload sent or accepted. It fits IPv6's smallest MTU.
	MaxDatagramBytes = 1200
	// HeaderBytes is what IPv4 and UDP add to a datagram. Budgets include it.
	HeaderBytes = 28

	// DefaultPort is the UDP port of a server that was given no other.
	DefaultPort = 7347
	// DefaultTimeout is the silence that closes a link.
	DefaultTimeout = 5 * time.Second
	// MinTimeout leaves an idle link time to be pinged and to answer.
	MinTimeout = 2 * pingAfter

	// helloTimeout is as long as a dialler waits for an answer, and on a slow path leaves time for several tries.
	helloTimeout = handshakePatience
	pingAfter    = time.Second
	// maxAckDelay is just over a tick, so that acknowledgements ride on data.
	maxAckDelay = 40 * time.Millisecond
	// kcpInterval is the shortest time between two flushes that KCP allows.
	kcpInterval = 10 * time.Millisecond
	// A closing link tries to deliver its queued events for drainTimeout, or until it has heard nothing for drainSilence.
	drainTimeout, drainSilence = 5 * time.Second, 2 * time.Second
	// It then repeats an unanswered goodbye for goodbyeTimeout. On a slow path, waiting to learn each one's fate leaves too few tries.
	goodbyeTimeout, goodbyeEvery = time.Second, 125 * time.Millisecond

	// Datagrams that may wait for a Conn's owner; more are dropped. Those from
	// other addresses than the peer's count apart, so that forgeries cannot crowd it out.
	inboxQuota         = 256
	inboxStrangerQuota = 16

	// maxHelloBytes bounds messages on an accepted Conn until its owner calls LimitMessages.
	maxHelloBytes   = 1024
	maxMessageBytes = 4 << 20
	// maxBacklogBytes of unsent messages on one stream close the link.
	maxBacklogBytes  = 8 << 20
	kcpWindowPackets = 512
	minWindowPackets = 8
	// maxUnsettledPackets are remembered; the oldest beyond that counts as lost.
	maxUnsettledPackets = 1024

	cookieLifetime      = 10 * time.Second
	handshakeQueueDepth = 256
	// Key agreements a second, in all and for one address. They also pace password guessing.
	handshakeRate, handshakeBurst               = 500, 500
	addressHandshakeRate, addressHandshakeBurst = 10, 200
	maxTrackedAddresses                         = 4096
	// Cookie replies a second, which bounds the upload that spoofed probes can use.
	cookieRate, cookieBurst = 2000, 2000

	socketBufferBytes = 4 << 20
)
