package bench

import "github.com/battlesync/battlesync/client"

// party is a player's, or with no player an NPC lord's.
type party struct {
	id            client.PartyID
	side          client.Side
	player, owner *bot
	tenure        uint32     // the latest that any bot has heard of
	fallen        []*soldier // those that no wave has replaced yet
	lastWaveS     float64
}

// soldier is the truth about one agent. Its Tag is its position in the fight's list.
type soldier struct {
	client.Recruit // with its present pose and health
	party          *party
	// owner simulates it. With fielded, it knows it by index.
	owner   *bot
	index   client.Index
	fielded bool
	// exists is set once anybody has it from the server.
	exists, gone bool
	// healthUnsure is set if a hit on it was lost in a break, or its verdict was.
	healthUnsure bool
	// recruiter first owned it, and alone can upload its visuals.
	recruiter *bot
	// steadyAtS is when it has settled after a change of owner.
	steadyAtS float64
	// lastStruckS is when the last claim that hurt it was sent.
	lastStruckS float64
	// toldFallen is set once the server has said that it fell.
	toldFallen bool
	// corrected is set once the server has refused a move of it, and so knows better where it is.
	corrected bool
	// shownAt is where the first viewer has such a one at the end.
	shownAt *client.Vec3
	goneAtS float64

	// spared soldiers are never attacked by honest bots.
	spared bool
	// tool soldiers exist to cheat with, and are left out of the accuracy figures.
	tool bool
	// suspicion is set once it has been used for a cheat.
	suspicion *suspicion
	// pulledAt is a cheater's latest try at unhorsing it.
	pulledAt *attempt
	// mayBeThrown is set once an honest claim has said that it is unhorsed, and thrown once one has counted.
	mayBeThrown, thrown bool
	// rearmedS is when its owner last changed its weapons or their ammunition.
	rearmedS float64

	mount *soldier
	// deck is what it stands on, or nil. Its Pose then follows from onDeck, with the deck as its owner shows it.
	deck   *prop
	onDeck client.Pose

	body     body     // in the bots' own battle
	press    press    // in warfare
	animator animator // likewise
	reeling           // likewise
	orders   orders   // in a siege or at sea
	// reloadedAtS is when it can use its engine again.
	reloadedAtS float64
	recorded    int // in a trace, its position there

	movingSinceS float64
	trail
}

// ownPose returns the pose that its owner moves: on its deck, or else in the scene.
func (s *soldier) ownPose() *client.Pose {
	if s.deck != nil {
		return &s.onDeck
	}
	return &s.Pose
}

// fell is by the bots' own record: the damage that they claimed, and were not refused.
func (s *soldier) fell() bool { return s.Health == 0 || s.healthUnsure && s.toldFallen }

// remember notes the present pose as the truth at a time.
func (s *soldier) remember(nowS float64) {
	const restingMPerS, restingRadPerS = 0.1, 0.1
	pose, last := s.ownPose(), s.latest()
	now := truth{atS: nowS, ObjectPose: client.ObjectPose{Position: pose.Position, Yaw: pose.Yaw}}
	if s.deck != nil {
		now.deck = s.deck.ID
	}
	if elapsedS := nowS - last.atS; s.frames == 0 || now.Position.Distance(last.Position) < restingMPerS*elapsedS &&
		angleBetween(now.Yaw, last.Yaw) < restingRadPerS*elapsedS {
		s.movingSinceS = nowS
	}
	s.extend(now)
}
