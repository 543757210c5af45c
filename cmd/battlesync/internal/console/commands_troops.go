package console

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/troops"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

func troopCommands() []command {
	const army = " [at=X,Y] [troop=recruit] [health=100] [damage=35] [reserves=0] [mounted=true] [tag=N]"
	const kept = " [troops=TROOP:MEN,...]"
	const mustered = " The server keeps the troops= as reserves, and the console brings them when they are mustered."
	const ranks = " They stand in ranks of ten: by default the attackers at 0,-10, the defenders at 0,10 and visitors at 0,0. Their horses are numbered after them. With tag=, their tags count up from it."
	return []command{
		{"enter [MEN]" + army + kept, "Says that the scene has loaded, and brings your men, one by default. They are agents 0 and up." + ranks + mustered, needsScene(enter)},
		{"field-lord LORD SIDE MEN" + army + kept, "Brings an NPC lord's party onto a side that you lead." + ranks + mustered, needsScene(fieldLord)},
		{"reinforce MEN" + army + " [party=N]", "Brings more men, for your own party or a lord's, and sets how many are still to come." + ranks, needsScene(reinforce)},
		{"ready", "Says that your men are placed. The fighting begins when everybody is ready.", needsScene(func(_ *call, s *scene) (record.Fields, error) { return nil, s.Ready() })},
		{"agents", "Lists the living agents, and where you see them. Each player has indices of its own for them.", needsScene(listAgents)},
		{"walk AGENT X,Y [speed=4] [on=OBJECT]", "Sends one of your agents to a position, at a speed in m/s, in the background. It ends in an arrived event, or in corrected if it breaks a rule. " +
			"With on=, the position is relative to an object that carries, and the agent then travels with it.", needsScene(walk)},
		{"relocate AGENT X,Y", "Puts one of your agents elsewhere in one jump. If that is not allowed, a corrected event follows.", needsScene(relocate)},
		{"fight", "Lets your men go for their nearest foes by themselves, as soon as the fighting has begun.", order((*troops.Troops).Fight)},
		{"halt", "Stops all walking and fighting, and your objects.", order((*troops.Troops).Halt)},
		{"retreat [PARTY]", "Withdraws your party, or a lord's that you own. You go on watching.", withdraw((*client.Battle).Retreat)},
		{"surrender [PARTY]", "Is retreat with another reason in the result.", withdraw((*client.Battle).Surrender)},
	}
}

func (c *call) agent(s *scene, text string) client.Agent {
	agent, alive := s.Agent(idOf[client.Index](c, "the agent", text, math.MaxUint32))
	if !alive {
		c.fail(refuse(wire.ReasonNoSuchAgent, "there is no living agent %s; agents lists them", text))
	}
	return agent
}

func (c *call) ownAgent(s *scene, text string) client.Agent {
	agent := c.agent(s, text)
	if agent.Owner != s.self {
		c.fail(refuse(wire.ReasonNotOwner, "agent %s is not yours", text))
	}
	return agent
}

func (s *scene) positionOf(agent client.Agent) client.Vec3 {
	seen, _ := s.Sample(agent.Index, s.ViewTime(time.Now())) // one that has just gone is nowhere
	return seen.Position
}

func (c *call) army(men string, side client.Side) client.Army {
	man := client.Recruit{
		Troop: c.option("troop", "recruit"), Health: whole(c, "health", usualHealth, math.MaxInt32),
		Weapons: []client.Weapon{{MaxDamage: whole[int32](c, "damage", usualDamage, math.MaxInt32)}},
		Pose:    client.Pose{Position: camps[side]},
	}
	if c.has("at") {
		man.Pose.Position = c.vector("at")
	}
	agents := troops.Ranks(man, c.count("MEN", men, wire.MaxAgents))
	if c.flag("mounted") {
		agents = troops.WithHorses(agents)
	}
	if c.has("tag") {
		first := idOf[uint32](c, "tag=", c.pairs["tag"], 0)
		for i := range agents {
			agents[i].Tag = first + uint32(i)
		}
	}
	return client.Army{Agents: agents, Reserves: whole(c, "reserves", 0, math.MaxInt32), Troops: c.keptReserves()}
}

// enter answers only once the others' agents have come too, so that the next command can name them.
func enter(c *call, s *scene) (record.Fields, error) {
	army := c.army(cmp.Or(c.argument(0), "1"), s.Side())
	if s.HasEntered() {
		c.fail(refuse(wire.ReasonDuplicate, "you have entered already; reinforce brings more men"))
	}
	if c.err != nil {
		return nil, c.err
	}
	var answer *verdict
	caughtUp := false
	return s.ask(c.ctx, func() error { return s.Enter(army) }, func(event client.Event) *verdict {
		switch e := event.(type) {
		case client.Fielded:
			answer = fielded(e, army)
			if e.Reason != "" {
				return answer
			}
		case client.CaughtUp:
			caughtUp = true
		}
		if !caughtUp {
			return nil
		}
		return answer
	})
}

func fieldLord(c *call, s *scene) (record.Fields, error) {
	side := c.side(c.argument(1))
	return c.field(s, c.army(c.argument(2), side), func(army client.Army) (client.Wave, error) { return s.FieldLord(c.argument(0), side, army) })
}

func reinforce(c *call, s *scene) (record.Fields, error) {
	id, side := idOf[client.PartyID](c, "the party", c.option("party", ""), 0), s.Side()
	for _, party := range s.Parties() {
		if party.ID == id {
			side = party.Side
		}
	}
	army := c.army(c.argument(0), side)
	army.Party = id
	return c.field(s, army, s.Reinforce)
}

func (c *call) field(s *scene, army client.Army, bring func(client.Army) (client.Wave, error)) (record.Fields, error) {
	if c.err != nil {
		return nil, c.err
	}
	var wave client.Wave
	request := func() (err error) {
		wave, err = bring(army)
		return err
	}
	return s.ask(c.ctx, request, func(event client.Event) *verdict {
		if e, ok := event.(client.Fielded); ok && e.Wave == wave {
			return fielded(e, army)
		}
		return nil
	})
}

func fielded(e client.Fielded, army client.Army) *verdict {
	switch {
	case e.Reason != "":
		return &verdict{err: refuse(e.Reason, "the server refused the men")}
	case len(e.Holes) > 0:
		hole := e.Holes[0]
		return &verdict{err: brokenRule(fmt.Sprintf("the server refused %d of the %d men", len(e.Holes), len(army.Agents)), hole.Reason, hole.Value, hole.Limit)}
	}
	return &verdict{fields: record.Of("party", e.Party, "first", e.First, "count", len(army.Agents))}
}

func (c *call) speed() float64 {
	const slowestMPerS, fastestMPerS = 0.1, 1000
	return c.number("speed=", c.option("speed", strconv.Itoa(troops.PaceMPerS)), slowestMPerS, fastestMPerS)
}

func walk(c *call, s *scene) (record.Fields, error) {
	way := troops.Way{To: c.position(c.argument(1)), SpeedMPerS: c.speed()}
	agent := c.ownAgent(s, c.argument(0))
	if c.has("on") {
		deck := c.object(s, c.pairs["on"])
		way.Deck = deck.ID
		if !deck.Carries {
			c.fail(refuse(wire.ReasonOffDeck, "object %d carries nobody", deck.ID))
		}
		if overhangM := motion.Overhang(way.To, deck.RadiusM); overhangM > 0 {
			c.fail(refuse(wire.ReasonOffDeck, "that is %.3g m off object %d; with on=, a position is relative to the object", overhangM, deck.ID))
		}
	}
	if c.err == nil {
		s.betweenFrames(func() { s.troops.Walk(agent.Index, way) })
	}
	return nil, c.err
}

func relocate(c *call, s *scene) (record.Fields, error) {
	agent, to := c.ownAgent(s, c.argument(0)), c.position(c.argument(1))
	return c.then(func() (err error) {
		s.betweenFrames(func() { err = s.troops.Relocate(agent.Index, to) })
		return err
	})
}

func listAgents(_ *call, s *scene) (record.Fields, error) {
	viewTime := s.ViewTime(time.Now())
	return record.Of("agents", record.Each(s.Agents(), func(a client.Agent) record.Fields {
		seen, _ := s.Sample(a.Index, viewTime) // one that has just gone is nowhere
		return record.Agent(a, seen.Position).With("deck", record.Optional(seen.Deck), "on_deck", record.When(seen.Deck != 0, record.Position(seen.OnDeck.Position)))
	})), nil
}

func order(give func(*troops.Troops)) handler {
	return needsScene(func(_ *call, s *scene) (record.Fields, error) {
		s.betweenFrames(func() { give(s.troops) })
		return nil, nil
	})
}

// ownParty is needed where the server does not answer for a party that is not the player's. The party 0 is its own.
func (c *call) ownParty(s *scene, text string) client.PartyID {
	id := idOf[client.PartyID](c, "the party", text, 0)
	if id != 0 && !slices.ContainsFunc(s.Parties(), func(p client.Party) bool { return p.ID == id && p.Owner == s.self }) {
		c.fail(refuse(wire.ReasonNoSuchParty, "you own no party %d; scene lists the parties", id))
	}
	return id
}

func withdraw(how func(*client.Battle, client.PartyID) error) handler {
	return needsScene(func(c *call, s *scene) (record.Fields, error) {
		id := c.ownParty(s, c.argument(0))
		return c.then(func() error { return how(s.Battle, id) })
	})
}
