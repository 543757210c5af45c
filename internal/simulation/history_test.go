package simulation

import (
	"fmt"
	"iter"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/motion"
)

// history is all that the checkers get. Its times count from began.
type history struct {
	script      script
	began       time.Time
	cues        []entry
	lives       []life
	soldiers    map[string]*soldier
	diaries     []*diary
	checkpoints []*checkpoint
	// stuck names the players who did not come to rest in a calm, and when.
	stuck   []string
	remains remains

	// These are the server's own account. It records no places.
	chronicles map[client.BattleID]*chronicle
	stored     []store.Result
}

// diary is what one game heard and did in one scene or, with scene 0, in one session of the lobby.
type diary struct {
	player          int
	client          client.ID
	scene           client.BattleID
	opened          time.Duration
	place, watching bool
	// resumed means that the game took up the numbering of an earlier one.
	resumed bool
	entries []entry
	names   map[client.Index]string
}

func (d *diary) String() string {
	if d.scene == 0 {
		return fmt.Sprintf("p%d in the lobby (from %.1f s)", d.player, d.opened.Seconds())
	}
	return fmt.Sprintf("p%d in scene %d (from %.1f s)", d.player, d.scene, d.opened.Seconds())
}

// entry holds a client.Event, a *checkpoint, or one of the types below.
type entry struct {
	at   time.Duration
	what any
}

// blow identifies a hit.
type blow struct {
	attacker string
	damage   int
}

// deed is how a Refused event names what it refuses.
type deed struct {
	subject client.Subject
	index   client.Index
	// number is the claim, the variant, the tag or the drop.
	number uint32
}

// seen is an agent as a game knew it.
type seen struct {
	name  string
	party client.Party
}

type (
	created struct {
		index client.Index
		name  string
	}
	// reread is an agent that a CaughtUp named.
	reread struct{ client.Agent }
	// shown means that an agent's movement now bears a soldier's number, or with 0 none.
	shown struct {
		index  client.Index
		number uint16
	}
	sentWave struct {
		wave client.Wave
		army client.Army
	}
	acted struct {
		variant uint16
		name    string
		// sent is false where the client may drop an action: in a break, or alone.
		sent bool
	}
	claimed struct {
		blow
		claim         client.Claim
		victim, cheat string
	}
	// tried is something that an agent did, and that the server may refuse.
	tried struct {
		deed
		// other is the victim or the horse, if there is one.
		agent, other seen
		from         client.Vec3
		// beganAt is when an arrow was released. For the rest it is the time of the entry.
		beganAt time.Duration
		// damage is what a hit would take from the victim, or if blocked from its shield.
		damage          int
		blocked, cheats bool
	}
	// touched is a change to an object that the game did not own: a new one, or somebody else's.
	touched    struct{ id client.ObjectID }
	withdrew   struct{ name string }
	retreated  struct{}
	modMessage struct{ text, about string }
	teleported struct{ name string }
	relocated  struct{ name string }
	forged     struct{ name string }
	// forgedTo is where a forged move put the agent.
	forgedTo struct {
		name     string
		position motion.Vec3
	}
	surprise struct{ err error }
)

// all yields the entries of one type, with their times.
func all[T any](entries []entry) iter.Seq2[time.Duration, T] {
	return func(yield func(time.Duration, T) bool) {
		for _, e := range entries {
			if what, is := e.what.(T); is && !yield(e.at, what) {
				return
			}
		}
	}
}

// claim is a hit with who claimed it, and when.
type claim struct {
	claimed
	by *diary
	at time.Duration
}

func (h *history) claims() map[blow]claim {
	claims := map[blow]claim{}
	for _, d := range h.diaries {
		for at, c := range all[claimed](d.entries) {
			claims[c.blow] = claim{c, d, at}
		}
	}
	return claims
}

func (d *diary) blowOf(hurt client.Hurt) blow { return blow{d.names[hurt.Attacker], hurt.Damage} }
