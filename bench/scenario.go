package bench

import "time"

// Scenario is the battle that the bots fight.
type Scenario string

// The scenarios. All but the reference battle are fought as the game does: see warfare.
const (
	Reference Scenario = ""
	Field     Scenario = "field"
	Siege     Scenario = "siege"
	Naval     Scenario = "naval"
)

const (
	referenceDuration, warfareDuration = 20 * time.Second, 60 * time.Second
	// frameInterval is that of each bot's game in the reference battle.
	frameInterval, warfareFrameInterval = time.Second / 30, time.Second / 60
)

// scenarioTerms are what a run needs to know of a scenario.
type scenarioTerms struct {
	agents   int
	duration time.Duration
	// setting follows the numbers in a run's description.
	setting string
}

var scenarios = map[Scenario]scenarioTerms{
	Reference: {referenceAgents, referenceDuration, ""},
	Field:     {referenceAgents, warfareDuration, " in the field"},
	Siege:     {1000, warfareDuration, " in a siege"},
	Naval:     {480, warfareDuration, " at sea"},
}

// Agents returns how many the scenario has at its full size.
func (s Scenario) Agents() int { return scenarios[s].agents }

func (s Scenario) newScript(f *fight) script {
	switch s {
	case Field:
		return newField(f)
	case Siege:
		return newSiege(f)
	case Naval:
		return newNaval(f)
	}
	return newMelee(f)
}
