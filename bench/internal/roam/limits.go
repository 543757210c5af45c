package roam

import (
	"time"

	"golang.org/x/time/rate"
)

// allowance is how often a bot does something: so many times at once, and then once in each interval.
type allowance struct {
	burst    int
	interval time.Duration
}

// Each is below the server's, since requests bunch up on a bad link and the closing tableau needs one more.
var (
	// A story takes at most two starts, joins or approaches of a bot, and one connection to a scene.
	storyAllowance    = allowance{4, 4 * time.Second}
	visitAllowance    = allowance{4, 6 * time.Second}
	awardAllowance    = allowance{3, 6 * time.Second}
	approachAllowance = allowance{2, 35 * time.Second} // of one pair
)

func (a allowance) limiter() *rate.Limiter { return rate.NewLimiter(rate.Every(a.interval), a.burst) }

// The pace of a bot's messages, and of a lobby's loot and awards.
const (
	modMessageInterval      = time.Second
	sceneModMessageInterval = 400 * time.Millisecond
	lootInterval            = time.Second
	awardInterval           = time.Second
	// Each position goes to everybody, so a large lobby sends them less often.
	leastPositionInterval, positionIntervalPerMember = 200 * time.Millisecond, 10 * time.Millisecond
)
