package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Saved is what of a battle outlasts its server: all of it, or what has changed in a tick. It has outcomes and no
// inputs, so a server with other rules can go on from it. In each list, a later entry replaces an earlier one of the same thing.
//
// It is stored by the names of its fields, those of wire's types included, so fields are only ever added.
type Saved struct {
	Tick motion.Tick
	// Course, Time and Roll are nil if they have not changed.
	Course *savedCourse
	Time   *wire.TimeScale
	Roll   *savedRoll

	Answers    []savedAnswer
	Parties    []savedParty
	Reserves   []savedReserves
	Scores     []savedScore
	Troops     []savedTroop
	Looks      []savedLook
	Agents     []savedAgent
	Conditions []savedCondition
	Poses      []savedPose
	Fates      []savedFate
	Deeds      []deeds
	Objects    []savedObject
	Drops      []savedDrop
	PickUps    []pickUp
	Result     *wire.Result
}

type savedCourse struct {
	Phase     wire.Phase
	PhaseEnds motion.Tick
	Sides     [wire.Defenders + 1]savedSide
	// These have been given out.
	Issued      agentmap.ID
	LastObject  motion.ObjectNumber
	LastDrop    wire.DropID
	SpentSerial uint32
	LastLoan    uint32
	LastMuster  uint32
}

type savedSide struct {
	LastLoss    wire.Reason
	AwaitsLords bool
}

// savedRoll has the members, longest-standing first.
type savedRoll struct{ Members []savedMember }

// memberKey tells a player's seats apart.
type memberKey struct {
	Client   wire.ClientID
	SeatedAt motion.Tick
}

type savedMember struct {
	Info          wire.Member
	SeatedAt      motion.Tick
	Entered, Away bool
	// Party is 0 for none. In a place, it may be gone and its ID another's. The first roster has RosterSize IDs from RosterFirst on.
	Party                   wire.PartyID
	PartyIsReplaced         bool
	RosterFirst, RosterSize agentmap.ID
	NextWave                uint32

	WishedPercent              uint16
	WishIsRefused, WishIsSpent bool
}

type savedAnswer struct {
	Member memberKey
	Reply  wire.Fielded
	Agents int
}

type savedParty struct {
	Info wire.Party
	// Player is as the result lists it.
	Player                       wire.Member
	Ready, HasDeployed, WasReady bool
	DeployBy                     motion.Tick
	Unfielded                    uint32
	MenFielded, MenUnspawned     int
	Sharing                      sharing
}

type savedReserves struct {
	Party  wire.PartyID
	Troops []wire.Reserve
	// Called men have been asked of an Owner, by the Muster with that Serial.
	Called int
	Owner  wire.ClientID
	Serial uint32
}

type savedScore struct {
	Party  wire.PartyID
	Kills  uint32
	Damage int64
}

type savedTroop struct {
	Party wire.PartyID
	Count wire.TroopCount
}

type savedLook struct {
	Number uint64
	Data   []byte
}

type savedAgent struct {
	ID agentmap.ID
	// Declared lacks what savedCondition and savedPose have.
	Declared         wire.Agent
	Party, CountedIn wire.PartyID
	FieldedBy        wire.ClientID
	InRoster         bool
	// Look is 0 until its visuals have come. Horse is 1 more than the ID of the one that it rides.
	Look  uint64
	Horse agentmap.ID
	// LentTo is who is to simulate it when it can, and Loan how things stand.
	LentTo wire.ClientID
	Loan   wire.Loan
}

type savedCondition struct {
	ID      agentmap.ID
	Health  int32
	Weapons []wire.Weapon
}

type savedPose struct {
	ID    agentmap.ID
	At    wire.Placement
	Flags uint16
}

type savedFate struct {
	ID   agentmap.ID
	Fate wire.Fate
}

type savedObject struct {
	// Of an Object that is Removed, only its health is kept, for the result.
	Object wire.Object
	// Worker is 1 more than his ID.
	Worker agentmap.ID
}

type savedDrop struct {
	Drop wire.Drop
	Gone bool
	// OnDeck counts if it is Carried.
	Carried bool
	OnDeck  motion.Point
	SlackM  float64
}

// Add appends what has changed since.
func (s *Saved) Add(later *Saved) {
	s.Tick = later.Tick
	replace(&s.Course, later.Course)
	replace(&s.Time, later.Time)
	replace(&s.Roll, later.Roll)
	replace(&s.Result, later.Result)
	s.Answers = append(s.Answers, later.Answers...)
	s.Parties = append(s.Parties, later.Parties...)
	s.Reserves = append(s.Reserves, later.Reserves...)
	s.Scores = append(s.Scores, later.Scores...)
	s.Troops = append(s.Troops, later.Troops...)
	s.Looks = append(s.Looks, later.Looks...)
	s.Agents = append(s.Agents, later.Agents...)
	s.Conditions = append(s.Conditions, later.Conditions...)
	s.Poses = append(s.Poses, later.Poses...)
	s.Fates = append(s.Fates, later.Fates...)
	s.Deeds = append(s.Deeds, later.Deeds...)
	s.Objects = append(s.Objects, later.Objects...)
	s.Drops = append(s.Drops, later.Drops...)
	s.PickUps = append(s.PickUps, later.PickUps...)
}

func replace[T any](kept **T, later *T) {
	if later != nil {
		*kept = later
	}
}

func (s *Saved) isEmpty() bool {
	entries := len(s.Answers) + len(s.Parties) + len(s.Reserves) + len(s.Scores) + len(s.Troops) + len(s.Looks) + len(s.Agents) +
		len(s.Conditions) + len(s.Poses) + len(s.Fates) + len(s.Deeds) + len(s.Objects) + len(s.Drops) + len(s.PickUps)
	return entries == 0 && s.Course == nil && s.Time == nil && s.Roll == nil && s.Result == nil
}

// Compacted returns a copy with one entry for each thing, and none for agents and drops that are gone.
func (s *Saved) Compacted() *Saved {
	c := *s
	c.Fates = latest(s.Fates, func(f *savedFate) agentmap.ID { return f.ID })
	gone := map[agentmap.ID]bool{}
	for _, fate := range c.Fates {
		gone[fate.ID] = true
	}
	c.Agents = ofLiving(s.Agents, gone, func(a *savedAgent) agentmap.ID { return a.ID })
	c.Conditions = ofLiving(s.Conditions, gone, func(c *savedCondition) agentmap.ID { return c.ID })
	c.Poses = ofLiving(s.Poses, gone, func(p *savedPose) agentmap.ID { return p.ID })
	c.Deeds = ofLiving(s.Deeds, nil, func(d *deeds) agentmap.ID { return d.ID })
	c.Parties = latest(s.Parties, func(p *savedParty) wire.PartyID { return p.Info.ID })
	c.Reserves = latest(s.Reserves, func(r *savedReserves) wire.PartyID { return r.Party })
	c.Scores = latest(s.Scores, func(s *savedScore) wire.PartyID { return s.Party })
	c.Troops = latest(s.Troops, func(t *savedTroop) savedTroop { return savedTroop{t.Party, wire.TroopCount{Troop: t.Count.Troop}} })
	c.Objects = latest(s.Objects, func(o *savedObject) wire.ObjectID { return o.Object.ID })
	c.Drops = slices.DeleteFunc(latest(s.Drops, func(d *savedDrop) wire.DropID { return d.Drop.ID }), func(d savedDrop) bool { return d.Gone })
	c.PickUps = slices.Clone(s.PickUps[max(len(s.PickUps)-keptPickUps, 0):])
	slices.SortFunc(c.Objects, func(x, y savedObject) int {
		return cmp.Or(cmp.Compare(x.Object.Number, y.Object.Number), cmp.Compare(x.Object.ID, y.Object.ID))
	})
	slices.SortFunc(c.Drops, func(x, y savedDrop) int { return cmp.Compare(x.Drop.ID, y.Drop.ID) })
	return &c
}

// ofLiving returns the latest entry of each agent that is not gone, by ID.
func ofLiving[T any](entries []T, gone map[agentmap.ID]bool, idOf func(*T) agentmap.ID) []T {
	kept := slices.DeleteFunc(latest(entries, idOf), func(entry T) bool { return gone[idOf(&entry)] })
	slices.SortFunc(kept, func(x, y T) int { return cmp.Compare(idOf(&x), idOf(&y)) })
	return kept
}

// latest keeps the last entry of each key, in the place of the first.
func latest[T any, Key comparable](entries []T, keyOf func(*T) Key) []T {
	var kept []T
	places := map[Key]int{}
	for i := range entries {
		key := keyOf(&entries[i])
		if place, known := places[key]; known {
			kept[place] = entries[i]
		} else {
			places[key], kept = len(kept), append(kept, entries[i])
		}
	}
	return kept
}
