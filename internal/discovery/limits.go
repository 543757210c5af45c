package discovery

import "time"

const (
	// A server takes the first free port of these, and a search asks them all. Servers could share one
	// port for broadcasts, but a query to one address would then reach only one of them.
	firstPort, portCount = 7330, 8

	// queryBytes is the least that a query is padded to. Every answer of format 1 fits.
	queryBytes       = 256
	maxDatagramBytes = 1200
	maxTextBytes     = 64

	// Answers a second, in all and to one address.
	answerRate, answerBurst               = 200, 200
	addressAnswerRate, addressAnswerBurst = 20, 40
	maxTrackedAddresses                   = 4096
	// networksLifetime is how long it takes a responder to notice that a VPN has come up.
	networksLifetime = 2 * time.Second

	defaultWait      = time.Second
	minWait, maxWait = 10 * time.Millisecond, time.Minute
	// A search asks in this many rounds, all in the first half of its wait.
	rounds     = 3
	maxTargets = 256
	// A search lists this many servers, and so few at one address that no machine can crowd out the others.
	maxServers, maxServersPerAddress = 256, 32
)
