package scene

import (
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
)

// record is an entry of a scene's journal. It is stored by the names of its fields, so fields are only ever added.
type record struct {
	// AtMs is the Unix time of the Battle's tick.
	AtMs int64
	// Only a checkpoint has Origin. Seating is nil if it has not changed.
	Origin  *origin
	Seating *seating
	Data    []wire.DataChange
	Battle  *battle.Saved
}

// origin is what never changes about a scene.
type origin struct {
	Opening    Opening
	TickRateHz int
	FirstTick  motion.Tick
}

type seating struct {
	Seats []savedSeat
	// LastSerial is the highest of any seat that the scene has had.
	LastSerial uint32
	PlayerIDs  map[wire.ClientID]wire.PlayerID
}

type savedSeat struct {
	ID       campaign.SeatID
	Restarts int
}

// load adds a journal's records up. With an error, it returns nil or what there is of them.
func load(medium journal.Medium) (sum *record, err error) {
	segments, err := medium.Load()
	if err != nil {
		return nil, err
	}
	records, err := journal.Read[record](segments)
	if len(records) == 0 {
		return nil, err
	}
	sum = records[0]
	if sum.Origin == nil || sum.Seating == nil || sum.Battle == nil || sum.Origin.TickRateHz == 0 {
		return nil, journal.ErrDamaged
	}
	for _, later := range records[1:] {
		sum.AtMs, sum.Data = later.AtMs, append(sum.Data, later.Data...)
		if later.Seating != nil {
			sum.Seating = later.Seating
		}
		if later.Battle != nil {
			sum.Battle.Add(later.Battle)
		}
	}
	return sum, err
}

// Remains are what can be told of a battle that cannot go on.
type Remains struct {
	Opening
	Result    *wire.Result
	PlayerIDs map[wire.ClientID]wire.PlayerID
}

// Salvage returns the result in a battle's records, or else ends it as aborted where they do. It returns nil if they yield nothing.
func Salvage(medium journal.Medium) *Remains {
	saved, _ := load(medium) // as far as they go
	return saved.remains()
}

func (r *record) remains() (remains *Remains) {
	if r == nil || r.Origin.Opening.Place != nil {
		return nil
	}
	defer func() { _ = recover() }() // the state may be why the scene has failed
	result, err := r.Battle.Aborted(battle.Setup{Rules: battle.DefaultRules(), TickRateHz: r.Origin.TickRateHz})
	if err != nil || len(result.Parties) == 0 {
		return nil
	}
	return &Remains{r.Origin.Opening, r.Origin.Opening.Signed(result, r.Seating.PlayerIDs), r.Seating.PlayerIDs}
}

// Unrecorded returns the remains of a battle of which only the plan is known.
func (p *Plan) Unrecorded() *Remains {
	remains := &Remains{p.Opening, &wire.Result{Reason: wire.ReasonAborted, Key: p.Key}, map[wire.ClientID]wire.PlayerID{}}
	for _, seat := range p.Seats {
		if !seat.Member.Spectator {
			remains.Result.Players, remains.PlayerIDs[seat.ID.Client] = append(remains.Result.Players, wire.Score{Member: seat.Member, PlayerID: seat.Player}), seat.Player
		}
	}
	return remains
}

// longestGap is the most by which a resumed scene's clock moves on. No game waits so long with ticks in hand.
const longestGap = time.Hour

// gapTicks is how far the clock has run since the record, as it has in the games. It never goes back.
func (r *record) gapTicks(now time.Time) int {
	gap := min(now.Sub(time.UnixMilli(r.AtMs)), longestGap)
	return max(int(gap.Seconds()*float64(r.Origin.TickRateHz)+0.5), 1)
}
