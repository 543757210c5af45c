package battle

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

var fuzzedMessages = []wire.Message{
	&wire.Field{}, &wire.Visuals{}, &wire.Withdraw{}, &wire.Retreat{}, &wire.Ready{}, &wire.Focus{}, &wire.Mount{}, &wire.Mount{},
	nil, &wire.Object{}, &wire.Drop{}, &wire.PickUp{}, &wire.Action{}, &wire.Action{}, &wire.Hit{}, &wire.Hit{}, &wire.Resume{},
	&wire.Equip{}, &wire.Work{}, &wire.Relocate{}, &wire.Pace{},
}

// stepStance has the gap among the messages.
const stepStance = 8

// The kinds of step that follow those of the messages.
const (
	stepWait = iota + 21
	stepWaitLong
	stepSample
	stepNearSample
	stepFrame
	stepBlow
	stepWave
	stepLink
	stepTopics
	stepBehind
	stepWitness
	stepDeck
	stepObjectSample
	stepLend
	stepConsent
	stepCannotSpawn
	stepMuster
	stepKinds
)

// brawl is a battle between two members who do anything, with an honest witness on the defenders' side.
type brawl struct {
	saved *Saved
	*arena
	rogues  [2]*player
	witness *witness
	seated  wire.ClientID
}

// FuzzBattle checks after every tick that the battle's books balance, that all it says can be sent,
// and that the witness is neither blamed nor misled.
func FuzzBattle(f *testing.F) {
	for seed := range uint64(24) {
		f.Add([]byte(testkit.Script{}.Then(stepBlow, 0, 0, 3, 50).Then(stepWait)), seed<<8|200, uint8(5*seed))
	}
	f.Fuzz(func(t *testing.T, script []byte, seed uint64, variant uint8) {
		b := newBrawl(t, variant)
		for kind, body := range testkit.Script(script).Improvise(seed).Steps {
			if b.result == nil {
				b.step(int(kind)%stepKinds, &testkit.Filler{Data: body, Words: []string{"", "", "", "Harlaus", "Yaroglek"}})
			}
		}
		b.witness.SetBehind(false)
		b.tick(2*rate + 1)
		for slices.ContainsFunc(b.inOrderOfAge, b.hasMovedWithinASweep) { // one that was held back catches up by itself
			b.tick(1)
		}
		b.checkSaved()
		b.Abort(wire.NoSide)
		_, err := wire.Marshal(b.Result())
		testkit.Must(t, err)
	})
}

func newBrawl(t *testing.T, variant uint8) *brawl {
	s := setup(DefaultRules())
	s.Rules.MaxAgents, s.Rules.HealPerS, s.Venue = 24, 10, []Venue{Battlefield, Battlefield, FightingPlace}[variant%3]
	if variant&4 != 0 {
		s.Rules.Mode = Observe
	}
	if variant&64 != 0 && s.Venue == Battlefield {
		s.LordsOn, s.BattleSize, s.Armies = wire.Defenders, 16, []wire.LordsArmy{{Lord: "Yaroglek", Troops: []wire.Reserve{{Troop: "levy", Count: 30}}}}
	}
	b := &brawl{arena: &arena{T: t, Battle: New(s, 1<<32-10)}, seated: 3}
	if variant&32 != 0 {
		b.SetTerms(Terms{UnitLimits: map[string]int{"": 8}, StartRects: map[int][4]float64{0: {0, 0, 1, 1}}})
	}
	b.rogues = [2]*player{b.seat(1, wire.Attackers), b.seat(2, wire.Defenders)}
	b.witness = &witness{player: b.seat(3, wire.Defenders), agents: map[agentmap.Index]*wire.Spawn{}, objects: map[wire.ObjectID]wire.Object{}}
	for _, rogue := range b.rogues[:2-variant>>4&1] {
		rogue.bring(wire.Field{Tick: uint32(b.now), Reserves: 5, Agents: []wire.Agent{man(0, 0), {Kind: wire.Horse, Health: 250}, man(1, 0)}})
		if variant&8 == 0 {
			rogue.say(&wire.Ready{})
		}
	}
	b.witness.post = man(2, 0).At.Position
	b.witness.field(man(2, 0))
	b.witness.agents[0] = &wire.Spawn{Party: b.witness.party.info.ID, Agent: man(2, 0)}
	b.tick(2)
	return b
}

func (b *brawl) step(kind int, fill *testkit.Filler) {
	which := fill.Byte() % 2
	p := b.rogues[which]
	switch kind {
	default:
		b.send(p, testkit.New(fill, fuzzedMessages[kind]))
	case stepStance:
		posed := testkit.New(fill, new(wire.Stance))
		posed.MainHand, posed.OffHand = posed.MainHand%8, posed.OffHand%8
		p.pose(agentmap.Index(fill.Byte()), *posed)
	case stepWait:
		b.tick(1 + int(fill.Byte()%4))
	case stepWaitLong:
		b.End()
		b.Begin(b.now.Add(rate * int(fill.Byte())))
		b.tick(1)
	case stepSample, stepNearSample:
		agent, age := agentmap.Index(fill.Byte()), int8(fill.Byte())
		sample := motion.Sample{Tick: b.now.Add(2 - int(age)), State: *testkit.New(fill, new(motion.State))}
		if a := p.agentAt(agent); kind == stepNearSample && a != nil {
			sample.Position[0] <<= fill.Byte() % 32
			sample.Epoch = a.epoch
			if deck := fill.Byte() % 4; deck != 0 {
				sample.Position = motion.OnDeck(motion.ObjectNumber(deck), motion.Vec3{X: float64(fill.Byte())}).Steps()
			}
			if a.mounted {
				sample.Ride(motion.Point{})
			}
		}
		p.uploadAfresh(agent, sample)
	case stepDeck:
		b.send(p, &wire.Object{ID: 1 + wire.ObjectID(fill.Byte()%3), Removed: fill.Byte() == 1, RadiusM: 10, Carries: true, MaxHealth: 50, Weapon: wire.Weapon{MaxDamage: 30, Ranged: true}})
	case stepObjectSample:
		index := motion.ObjectIndex(motion.ObjectNumber(fill.Byte()%4), motion.ObjectPart(fill.Byte()%2))
		sample := motion.Sample{Tick: b.now.Add(2 - int(int8(fill.Byte()))), State: *testkit.New(fill, new(motion.State))}
		sample.Position[0] <<= fill.Byte() % 32
		p.uploadAfresh(index, sample)
	case stepFrame:
		tick := uint32(b.now)
		_, _ = b.HandleFrame(p.Member, append([]byte{1 + fill.Byte()%2, byte(tick), byte(tick >> 8), byte(tick >> 16), byte(tick >> 24), fill.Byte(), 0}, fill.Data...))
	case stepBlow:
		p.claims++
		hit := &wire.Hit{
			Claim: p.claims, Shot: p.claims, Attacker: agentmap.Index(fill.Byte()), Victim: agentmap.Index(fill.Byte()), Damage: 10 << (fill.Byte() % 8),
			Kind: wire.HitKind(fill.Byte()+fill.Byte()) % (wire.Surroundings + 1), Shield: fill.Byte() & 4, Object: wire.ObjectID(fill.Byte() / 2),
			Effect: *testkit.New(fill, new(wire.Effect)),
		}
		ranged := min(uint8(hit.Kind), 1)
		b.send(p, &wire.Action{Agent: hit.Attacker, Kind: wire.ActionKind(ranged), Weapon: 1 + ranged, Shot: p.claims, Launch: *testkit.New(fill, new(wire.Launch))})
		b.send(p, hit)
	case stepWave:
		wave, rider := testkit.New(fill, new(wire.Field)), man(1, 1)
		rider.Mount, rider.VisualsBytes = uint32(fill.Byte()), 1
		wave.Wave, wave.Agents = p.nextWave, []wire.Agent{{Kind: wire.Horse, Health: 50}, rider}
		if fill.Byte()%2 == 0 {
			wave.Party = 0
		}
		b.send(p, wave)
		if fill.Byte() == 0 && p.entered {
			b.send(p, &wire.Visuals{Agent: p.view.Index(b.ids.Issued() - 1), Data: []byte{fill.Byte()}})
		}
	case stepLink:
		switch fill.Byte() {
		case 1:
			b.Unlink(p.Member)
		case 2:
			b.drop(p)
		case 3:
			b.Unseat(p.Member, wire.Left)
			b.seated++
			b.rogues[which] = b.seat(b.seated, p.info.Side)
			b.send(b.rogues[which], &wire.Field{Reserves: 1, Agents: []wire.Agent{man(0, 1)}})
		case 4:
			b.Link(p.Member)
		default:
			if p.entered {
				p.resume()
			}
		}
	case stepLend:
		request := testkit.New(fill, new(wire.Lend))
		request.To, request.Party = wire.ClientID(fill.Byte())%(b.seated+1), wire.PartyID(fill.Byte()%6)
		b.send(p, request)
	case stepConsent:
		if len(b.proposals) > 0 && b.proposals[0].to.Viewing() {
			_ = b.Handle(b.proposals[0].to, &wire.Consent{Serial: b.proposals[0].serial, Accept: fill.Byte() != 1})
		}
	case stepCannotSpawn:
		b.send(p, testkit.New(fill, new(wire.CannotSpawn)))
	case stepMuster:
		if party := b.parties[int(fill.Byte())%len(b.parties)]; party.reserves != nil {
			wave := &wire.Field{Wave: p.nextWave, Party: party.info.ID, Muster: party.reserves.serial}
			for range fill.Byte() % 8 { // each with weapons of his own, as the codec gives them
				wave.Agents = append(wave.Agents, man(1, 1))
			}
			b.send(p, wave)
		}
	case stepTopics:
		p.Subscribe(wire.Topics(fill.Byte()), fill.Byte()%2 == 1)
	case stepBehind:
		p.SetBehind(fill.Byte()%2 == 1)
	case stepWitness:
		if w, choice := b.witness, fill.Byte(); choice == 2 {
			w.listen()
			b.drop(w.player)
		} else if w.Viewing() {
			w.SetBehind(choice == 1)
		} else {
			w.objects = map[wire.ObjectID]wire.Object{}
			w.resume(slices.Collect(maps.Keys(w.agents))...)
			if a := w.agentAt(0); a != nil && a.alive { // an ally may have moved him meanwhile
				w.post = b.scenePoint(a.position())
			}
		}
	}
}

// uploadAfresh uses a new sender, which has no scruples about order.
func (p *player) uploadAfresh(index agentmap.Index, sample motion.Sample) {
	p.table, p.slots = motion.Table{}, map[agentmap.Index]motion.Slot{}
	p.sender = motion.NewSender(&p.table, rate, motion.Upload)
	p.upload(index, sample)
}

// send counts a message's tick from the present, and passes on only what the codec would.
func (b *brawl) send(p *player, message wire.Message) {
	if tick := reflect.ValueOf(message).Elem().FieldByName("Tick"); tick.IsValid() {
		tick.SetUint(uint64(b.now) - tick.Uint())
	}
	if _, err := wire.Marshal(message); err == nil {
		_ = b.Handle(p.Member, message)
	}
}

func (b *brawl) tick(count int) {
	for range count {
		b.End()
		b.save()
		b.checkBooks()
		b.witness.listen()
		b.witness.checkPicture()
		for _, p := range b.rogues {
			p.takeAll()
		}
		for _, v := range b.Violations() {
			b.must(v.Client != b.witness.info.ID, "the witness is not blamed")
		}
		b.Begin(b.now + 1)
		b.witness.pace()
	}
}

// takeAll returns what the server would send a member, having checked that it can.
func (p *player) takeAll() (messages []wire.Message, updates []motion.Update) {
	var codec wire.Codec
	messages = p.TakeMessages()
	for visuals, _ := p.TakeVisuals(); visuals != nil; visuals, _ = p.TakeVisuals() {
		messages = append(slices.Clip(messages), visuals)
	}
	for _, message := range messages {
		_, err := codec.Encode(message)
		testkit.Must(p.arena, err)
	}
	p.RankStreams()
	if p.streams.Movement.Wanted() > 0 {
		room := make([]byte, 1100)
		p.streams.Movement.Allow(len(room))
		if size := p.streams.Movement.Fill(0, room); size > 0 {
			var err error
			_, updates, err = new(motion.FrameReader).Read(room[:size])
			testkit.Must(p.arena, err)
			p.streams.Movement.Settle(0, true)
		}
	}
	return messages, updates
}

func (a *arena) must(holds bool, rule string) {
	if !holds {
		a.Fatalf("broken at tick %d: %s", a.now, rule)
	}
}

func (b *brawl) checkBooks() {
	men, owned := map[*party]int{}, map[*Member]int{}
	b.must(len(b.living) <= b.rules.MaxAgents, "the agents keep their limit")
	for i, a := range b.living {
		d := &a.declared
		b.must(a.alive && b.agents[a.id] == a && (i == 0 || b.living[i-1].id < a.id), "the living are listed once, in order")
		b.must(0 < d.Health && d.Health <= d.MaxHealth && int(d.MaxHealth) <= b.rules.MaxHealth, "health is in range")
		b.must(a.owner == cmp.Or(a.loan.keeper, a.party.owner) && !a.party.info.Gone && b.parties[a.party.info.ID-1] == a.party, "an agent's party is there, and has its owner")
		b.must(b.result != nil || a.loan.keeper == b.rightfulKeeper(a), "an agent has its rightful keeper")
		b.must(a.party.player == nil || a.owner == nil || a.owner.info.Side == a.party.info.Side, "no enemy simulates a player's agent")
		b.must(!a.mounted || a.horse.owner == a.owner, "a rider's horse is in his game")
		b.must(!a.mounted || a.horse.alive && a.horse.rider == a && a.horse.party == a.party, "a rider has a living horse of his party")
		b.must(a.rider == nil || a.rider.alive && a.rider.mounted && a.rider.horse == a, "a horse's rider is on it")
		b.must(b.rules.Mode == Observe || b.checkFooting(a.position()).reason == "", "agents are within bounds, or on a deck")
		owned[a.owner]++
		if a.kind == wire.Foot {
			men[a.party]++
		}
	}
	for _, p := range b.parties {
		b.must(p.men == men[p] && p.damage >= 0, "a party's tallies are right")
		b.must(p.reserves == nil || int(p.info.Reserves) == wire.CountMen(p.reserves.troops) && p.reserves.called <= int(p.info.Reserves), "a party's reserves add up")
		b.must(p.player == nil || p.owner == nil || p.owner.info.Side == p.info.Side, "no enemy owns a player's party")
	}
	for _, m := range b.members {
		b.must(len(m.agents) == owned[m], "a member has the agents that have it for owner")
	}
	for _, o := range b.objects {
		b.must(0 <= o.Health && o.Health <= o.MaxHealth, "an object's health is in range")
		b.must(b.result != nil || o.owner == b.ownerOf(o) && (o.owner == nil || slices.Contains(b.members, o.owner)), "an object has its owner, who is there")
	}
}

// witness keeps a picture from what it is told, as a client does, and has its one man pace to and fro.
type witness struct {
	*player
	agents  map[agentmap.Index]*wire.Spawn
	objects map[wire.ObjectID]wire.Object
	post    motion.Point
}

func (w *witness) pace() {
	if a, b := w.agentAt(0), w.arena; w.Viewing() && a != nil && a.alive && b.result == nil {
		at := w.post
		at[1] += int32(b.now%2) * motion.StepsPerMetre / 8
		w.upload(0, motion.Sample{Tick: b.now, State: motion.State{Position: at, YawRate: 1}})
		b.must(a.owner == w.Member && a.accepted.Tick.Since(b.now) >= 0, "the witness's moves are accepted")
	}
}

func (w *witness) listen() {
	messages, updates := w.takeAll()
	for _, message := range messages {
		w.hear(message)
	}
	for _, u := range updates {
		number, _, isObject := motion.ObjectAt(u.Agent)
		isKnown := isObject && slices.ContainsFunc(slices.Collect(maps.Values(w.objects)), func(o wire.Object) bool { return o.Number == number })
		w.arena.must(isKnown || w.agents[u.Agent] != nil, "only known agents and objects move")
		if w.tracks[u.Agent] == nil {
			w.tracks[u.Agent] = &motion.Track{}
		}
		_, applied := u.Apply(w.tracks[u.Agent])
		w.arena.must(applied, "every delta has its baseline")
	}
}

func (w *witness) known(index agentmap.Index) *wire.Spawn {
	if w.agents[index] == nil { // news may follow an agent's removal, or be about one that it was spared
		return &wire.Spawn{}
	}
	return w.agents[index]
}

func (w *witness) hear(message wire.Message) {
	switch m := message.(type) {
	case *wire.Refusal, *wire.Correction:
		w.arena.Fatalf("the witness got %+v", m)
	case *wire.Spawned:
		for _, spawn := range m.Agents {
			w.agents[spawn.Index] = &spawn
		}
	case *wire.Removed:
		for _, index := range m.Agents {
			delete(w.agents, index)
			for _, a := range w.agents {
				if a.Mount == uint32(index)+1 {
					a.Mount = 0
				}
			}
		}
	case *wire.Damage:
		if victim := w.known(m.Victim); m.Object != 0 {
			o := w.objects[m.Object]
			o.Health = m.Health
			w.objects[m.Object] = o
		} else if m.Shield != 0 {
			slotOf(victim, m.Shield-1).ShieldHealth = m.Health
		} else {
			victim.Health = m.Health
		}
	case *wire.Mount:
		w.known(m.Rider).Mount, w.known(m.Horse).Party, w.known(m.Horse).Loan = 0, m.Party, m.Loan
		if m.On {
			w.known(m.Rider).Mount = uint32(m.Horse) + 1
		}
	case *wire.Lent:
		for _, index := range m.Agents {
			w.known(index).Loan = m.Loan
		}
	case *wire.Equip:
		*slotOf(w.known(m.Agent), m.Slot) = m.Weapon
	case *wire.Object:
		m.Position, m.Rotation, m.Tick, m.Streamed = [3]int32{}, [3]int32{}, 0, false // the stream has its pose
		w.objects[m.ID] = *m
		if m.Removed {
			delete(w.objects, m.ID)
		}
	}
}

func slotOf(a *wire.Spawn, slot uint8) *wire.Weapon {
	for len(a.Weapons) <= int(slot) {
		a.Weapons = append(a.Weapons, wire.Weapon{})
	}
	return &a.Weapons[slot]
}

func (w *witness) checkPicture() {
	b := w.arena
	if !w.current() || len(w.missedAgents) > 0 {
		return
	}
	b.must(len(w.agents) == len(b.living) && len(w.objects) == len(b.objects), "the witness knows of all that is there, and no more")
	for _, a := range b.living {
		got, want := w.known(w.indexOf(a)), w.describe(a)
		if got.Health != want.Health || got.Party != want.Party || got.Loan != want.Loan || got.Mount != want.Mount || a.owner != w.Member && w.seesPosed(w.indexOf(a)) != want.Stance {
			b.Fatalf("the witness has %+v for %+v", got, want)
		}
	}
	for id, o := range b.objects {
		b.must(reflect.DeepEqual(w.objects[id], o.Object), "the witness has each object as it is")
	}
}
