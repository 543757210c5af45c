package campaign

import (
	"time"

	"golang.org/x/time/rate"
)

const (
	challengeTimeout = time.Minute
	lootLifetime     = 10 * time.Minute
	lobbyLifetime    = 48 * time.Hour
	profileLifetime  = 365 * 24 * time.Hour
	// A full store forgets the players who came and went within passingVisit, since a new player ID costs nothing.
	passingVisit = 10 * time.Minute

	maxLobbies = 10_000
	// maxStoredBytes bounds all records together but receipts, which are also in memory.
	maxStoredBytes = 32 << 20
	// maxLootOfOne keeps one player from using up a lobby's room for loot.
	maxLootOfOne = 32
	// maxReceipts wait for a game that has not seen them; it then gets no more trades or loot.
	maxReceipts = 32
	// maxReceiptBytes bounds those of all players together.
	maxReceiptBytes = 64 << 20
	maxItemBytes    = 2 << 10

	// A player's last maxMissedResults wait for it for missedLifetime.
	maxMissedResults, maxPlayersOwedResults = 32, 20_000
	missedLifetime                          = 30 * 24 * time.Hour
	// maxRecalls of one player read the database at once.
	maxRecalls = 4
)

// allowance is how often something may be done: so many times at once, and then once in each interval.
type allowance struct {
	burst    int
	interval time.Duration
}

var (
	anyRequest = allowance{80, 50 * time.Millisecond}
	// entering is a challenge, a start or a join, which makes work and traffic for others.
	entering   = allowance{10, 2 * time.Second}
	opening    = allowance{10, time.Second}
	visiting   = allowance{6, 5 * time.Second}
	announcing = allowance{5, 5 * time.Second}
	storing    = allowance{16, time.Second}
	uploading  = allowance{3, 20 * time.Second}
	guessing   = allowance{10, 5 * time.Second}
	listing    = allowance{64, 500 * time.Millisecond}
	// Each misspelt place is compared with all of the world's.
	misspelling = allowance{8, 500 * time.Millisecond}
	offering    = allowance{10, 500 * time.Millisecond}
	dropping    = allowance{32, 500 * time.Millisecond}
	recalling   = allowance{32, time.Second}
	sharing     = allowance{8, 2 * time.Second}
	awarding    = allowance{5, 5 * time.Second}
	approaching = allowance{3, 30 * time.Second} // one player by another, challenges included
	// beingApproached is by all together, since a new player ID costs nothing.
	beingApproached = allowance{10, 3 * time.Second}
	// broadcasting is the loot and the awards of a whole lobby.
	broadcasting = allowance{256, 20 * time.Millisecond}
)

// allowances keeps count of each allowance, by its address.
type allowances map[*allowance]*rate.Limiter

func (a *allowance) limiter() *rate.Limiter { return rate.NewLimiter(rate.Every(a.interval), a.burst) }

func (spent allowances) take(a *allowance, now time.Time) bool {
	if spent[a] == nil {
		spent[a] = a.limiter()
	}
	return spent[a].AllowN(now, 1)
}
