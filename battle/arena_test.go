package battle

import (
	"math"
	"testing"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

const rate = 30

// arena is a battle with a player on each side, whose clock wraps in its first second.
// Red has a swordsman at the origin and a horse; blue has three men, the first 2 m from red's.
type arena struct {
	*testing.T
	*Battle
	red, blue *player
}

const (
	sword, horse agentmap.Index = 0, 1 // red's
	foe          agentmap.Index = 2    // blue's first, to red
)

type player struct {
	*Member
	arena         *arena
	table         motion.Table
	sender        *motion.Sender
	slots         map[agentmap.Index]motion.Slot
	claims, waves uint32
	tracks        map[agentmap.Index]*motion.Track
	// stances are those that it has been sent.
	stances      map[agentmap.Index]stance.State
	stanceFrames stance.Reader
	stanceTable  stance.Table
	stanceSender *stance.Sender
}

func man(x, y float64) wire.Agent {
	return wire.Agent{Health: 100, Weapons: []wire.Weapon{{MaxDamage: 60}, {MaxDamage: 5000}, {MaxDamage: 40, Ranged: true}, {ShieldHealth: 50}}, At: wire.Placement{Position: motion.Vec3{X: x, Y: y}.Steps()}}
}

func setup(rules Rules) Setup {
	return Setup{Rules: rules, TickRateHz: rate, BudgetKbps: 1000, Grace: 2 * time.Minute}
}

// loading is an arena that nobody has entered.
func loading(t *testing.T, change ...func(*Rules)) *arena {
	rules := DefaultRules()
	for _, c := range change {
		c(&rules)
	}
	a := &arena{T: t, Battle: New(setup(rules), math.MaxUint32-10)}
	a.red, a.blue = a.seat(1, wire.Attackers), a.seat(2, wire.Defenders)
	return a
}

func newArena(t *testing.T, change ...func(*Rules)) *arena {
	a := loading(t, change...)
	a.red.field(man(0, 0), wire.Agent{Kind: wire.Horse, Health: 250})
	a.blue.field(man(2, 0), man(3, 0), man(50, 0))
	a.wait(2)
	a.red.moveTo(sword, 0, 0)
	a.red.moveTo(horse, 0, 0)
	a.red.TakeMessages()
	a.blue.TakeMessages()
	return a
}

func observing(r *Rules) { r.Mode = Observe }

func (a *arena) seat(id wire.ClientID, side wire.Side) *player {
	p := &player{Member: a.Seat(wire.Member{ID: id, Name: "player", Side: side}), arena: a, slots: map[agentmap.Index]motion.Slot{}, tracks: map[agentmap.Index]*motion.Track{}}
	p.sender = motion.NewSender(&p.table, rate, motion.Upload)
	p.stances, p.stanceSender = map[agentmap.Index]stance.State{}, stance.NewSender(&p.stanceTable)
	a.Link(p.Member)
	return p
}

func (a *arena) wait(ticks int) {
	for range ticks {
		a.End()
		a.Begin(a.now + 1)
	}
}

func (p *player) say(message wire.Message) {
	p.arena.Helper()
	testkit.Must(p.arena, p.arena.Handle(p.Member, message))
}

func (p *player) field(agents ...wire.Agent) {
	p.bring(wire.Field{Tick: uint32(p.arena.now), Agents: agents})
	p.say(&wire.Ready{})
}

func (p *player) bring(wave wire.Field) {
	wave.Wave = p.waves
	p.waves++
	p.say(&wave)
}

func (p *player) moveTo(agent agentmap.Index, x, y float64) {
	p.upload(agent, motion.Sample{Tick: p.arena.now, State: motion.State{Position: motion.Vec3{X: x, Y: y}.Steps(), YawRate: 1}})
}

// upload sends one sample through the real codec. A flag that changes makes sure that it is worth sending.
func (p *player) upload(agent agentmap.Index, sample motion.Sample) {
	sample.Flags = uint16(sample.Tick)
	if slot, known := p.slots[agent]; known {
		p.table.Set(slot, &sample)
	} else {
		p.slots[agent] = p.table.Add(sample)
		p.sender.Add(p.slots[agent], agent)
	}
	p.flush(sample.Tick)
}

func (p *player) flush(tick motion.Tick) {
	p.sender.SendHeader()
	p.sender.Rank(tick, nil, 0)
	p.sender.VouchForRests()
	p.sender.Allow(1000)
	room := make([]byte, 1000)
	acknowledged, err := p.arena.HandleFrame(p.Member, room[:p.sender.Fill(0, room)])
	testkit.Must(p.arena, err)
	p.sender.Settle(0, acknowledged)
}

// sees returns where the player would show an agent now.
func (p *player) sees(agent agentmap.Index) motion.Vec3 {
	p.arena.End()
	p.RankStreams()
	p.streams.Movement.Allow(10_000)
	room := make([]byte, 1000)
	_, updates, _ := new(motion.FrameReader).Read(room[:p.streams.Movement.Fill(0, room)])
	p.streams.Movement.Settle(0, true)
	for _, u := range updates {
		if p.tracks[u.Agent] == nil {
			p.tracks[u.Agent] = &motion.Track{}
		}
		u.Apply(p.tracks[u.Agent])
	}
	pose, _, _ := p.tracks[agent].At(motion.Moment{Tick: p.arena.now})
	return pose.Position
}

// pose sends a whole stance through the real codec, and reports whether it was acknowledged.
func (p *player) pose(agent agentmap.Index, posed wire.Stance) bool {
	state, quota, room := stance.StateOf(&posed, p.arena.now), stance.MaxAnimations, make([]byte, 1000)
	slot := p.stanceTable.Add(&state, motion.Point{}, &quota)
	defer p.stanceTable.Remove(slot)
	defer p.stanceSender.Drop(slot)
	p.stanceSender.Add(slot, agent, stance.All)
	p.stanceSender.Allow(p.stanceSender.Wanted())
	acknowledged, _ := p.arena.HandleFrame(p.Member, room[:p.stanceSender.Fill(0, room)])
	p.stanceSender.Settle(0, false)
	return acknowledged
}

// seesPosed returns the stance in which the player has been told that an agent began.
func (p *player) seesPosed(agent agentmap.Index) wire.Stance {
	room, sender := make([]byte, 1100), p.streams.Stances
	for p.RankStreams(); sender.Wanted() > 0; sender.Settle(0, true) {
		sender.Allow(len(room) / 2)
		_, changes, err := p.stanceFrames.Read(room[:sender.Fill(0, room)])
		testkit.Must(p.arena, err)
		for _, change := range changes {
			state := p.stances[change.Agent]
			state[change.Part] = change.Value
			p.stances[change.Agent] = state
		}
	}
	state := p.stances[agent]
	return state.At(motion.Moment{Tick: p.arena.now}, rate)
}

func (p *player) swing(agent agentmap.Index) {
	p.say(&wire.Action{Agent: agent, Tick: uint32(p.arena.now)})
}

// claim sends a hit, dated so many ticks ago, and returns the reason for its refusal, if any.
func (p *player) claim(hit wire.Hit, ticksAgo int) wire.Reason {
	p.arena.Helper()
	p.claims++
	hit.Claim, hit.Tick = p.claims, uint32(p.arena.now.Add(-ticksAgo))
	p.say(&hit)
	for _, message := range p.TakeMessages() {
		if refusal, ok := message.(*wire.Refusal); ok && refusal.Claim == hit.Claim && refusal.Subject == wire.OfHit {
			return refusal.Reason
		}
		if damage, ok := message.(*wire.Damage); ok && damage.Claim == hit.Claim {
			return ""
		}
	}
	p.arena.Fatal("no verdict")
	return ""
}

func (p *player) hit(attacker, victim agentmap.Index, damage int32) wire.Reason {
	p.arena.Helper()
	return p.claim(wire.Hit{Attacker: attacker, Victim: victim, Damage: damage}, 0)
}

func (p *player) kill(attacker, victim agentmap.Index) {
	p.arena.Helper()
	p.say(&wire.Action{Agent: attacker, Weapon: 1, Tick: uint32(p.arena.now)})
	expect(p.arena, "the verdict on a killing blow", p.hit(attacker, victim, 2000), "")
}

// take returns the player's new messages of one type, and discards the rest.
func take[T wire.Message](p *player) []T { return only[T](p.TakeMessages()) }

func only[T wire.Message](messages []wire.Message) (found []T) {
	for _, message := range messages {
		if m, ok := message.(T); ok {
			found = append(found, m)
		}
	}
	return found
}

func expect[T comparable](a *arena, what string, got, want T) {
	a.Helper()
	if got != want {
		a.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func (a *arena) drop(p *player) {
	a.Unlink(p.Member)
	a.SendAway(p.Member)
}

func (p *player) resume(known ...agentmap.Index) {
	p.arena.Link(p.Member)
	p.stanceFrames, p.stanceSender = stance.Reader{}, stance.NewSender(&p.stanceTable)
	p.table, p.slots = motion.Table{}, map[agentmap.Index]motion.Slot{}
	p.sender = motion.NewSender(&p.table, rate, motion.Upload)
	p.say(&wire.Resume{NextWave: p.waves, Known: known})
}
