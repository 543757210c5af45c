package bench

import (
	"math"

	"github.com/battlesync/battlesync/client"
)

const (
	teleportM   = 100
	wishedScale = 4
	// The raft races for raftDashS, and then waits for the server to have let it catch up.
	raftDashS, raftRestS = 1.5, 5
	// A cheater's props lie propsApartM from each other, and from the battle.
	propsApartM = 200
)

// dash waits for the last to end. It turns a corner each time, so that the tool runs round a square.
func (c *cheater) dash(tool *soldier) bool {
	if c.dashes(c.trying, tool) {
		return false
	}
	tool.Pose.MoveYaw = float64(c.round()%4) * math.Pi / 2
	c.suspect(tool, 0).watchFrom(tool.Pose.Position, tool.Pose.MoveYaw, honestRules.FootSpeedMPerS)
	return true
}

// wishAndDash runs as if its wish for faster time had been granted. With no honest player sure to be there, it might be.
func (c *cheater) wishAndDash(tool *soldier) bool {
	f := c.bot.fight
	if f.options.hasBreaks() || f.options.Cheaters == len(f.bots) {
		return false
	}
	c.wishUntilS = f.nowS + dashS
	f.fail(c.bot.game.SetTimeScale(wishedScale))
	return c.dash(tool)
}

// dashOnDeck runs toward the barge's further end.
func (c *cheater) dashOnDeck(tool *soldier) bool {
	pose := &tool.onDeck
	pose.MoveYaw = math.Atan2(0, -pose.Position.X)
	c.suspect(tool, 0).watchFrom(pose.Position, pose.MoveYaw, honestRules.FootSpeedMPerS)
	return true
}

func (c *cheater) teleport(tool *soldier) bool {
	eastM := -math.Copysign(teleportM, tool.Pose.Position.X)
	c.suspect(tool, 0).watchFrom(tool.Pose.Position, math.Atan2(0, eastM), honestRules.FootSpeedMPerS)
	tool.Pose.Position.X += eastM
	return true
}

// relocate teleports, and says so.
func (c *cheater) relocate(tool *soldier) bool {
	c.teleport(tool)
	c.bot.fight.fail(c.bot.game.Relocate(tool.index, tool.Pose))
	return true
}

// layOutProps also gives the first player an engine that stands far from everybody.
func (c *cheater) layOutProps() {
	b, f := c.bot, c.bot.fight
	tool := func(keeper *bot, row float64, object client.Object) *prop {
		object.Position = client.Vec3{X: propsApartM * float64(len(f.bots)-1-b.seat), Y: -propsApartM * row}
		p := f.newProp(keeper, object)
		p.tool = true
		return p
	}
	c.barge, c.raft = tool(b, 1, client.Object{RadiusM: 30, Carries: true}), tool(b, 2, client.Object{RadiusM: 2, Carries: true})
	if f.bait == nil {
		f.bait = tool(f.bots[0], 3, client.Object{RadiusM: 2})
	}
}

func (c *cheater) moveProps(elapsedS float64) {
	raftMPerS := 0.0
	if s := c.raft.suspicion; s != nil && c.bot.fight.nowS-s.sinceS < raftDashS {
		raftMPerS = 2 * honestRules.ObjectSpeedMPerS
	}
	runOrShuffle(&c.raft.Position, &c.raftRad, raftMPerS, elapsedS)
	runOrShuffle(&c.barge.Position, &c.bargeRad, 0, elapsedS)
}

func (c *cheater) raceRaft(*soldier) bool {
	if s := c.raft.suspicion; s != nil && c.bot.fight.nowS-s.sinceS < raftRestS {
		return false
	}
	c.raftRad, c.raft.suspicion = float64(c.round()/2%4)*math.Pi/2, c.newSuspicion()
	c.raft.suspicion.watchFrom(c.raft.Position, c.raftRad, honestRules.ObjectSpeedMPerS)
	return true
}

func (c *cheater) workFromAfar(tool *soldier) bool {
	b, bait := c.bot, c.bot.fight.bait
	if !b.viewOf(bait).announced {
		return false
	}
	bait.suspicion = c.newSuspicion()
	b.fight.fail(b.game.Work(tool.index, bait.ID))
	return true
}
