package wire

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/internal/testkit"
)

// asRelayed leaves an action only what the server passes on.
func asRelayed(a *Action) {
	a.Kind, a.Shot, a.ViewLagTicks, a.At.Yaw = a.Kind%3, 0, 0, a.At.Yaw%512
	if a.Kind != Release {
		a.Launch = Launch{}
	}
}

func randomEvents(random *rand.Rand, count int) (events []Message) {
	for range count {
		var a Action
		var d Damage
		fill(reflect.ValueOf(&a).Elem(), random)
		fill(reflect.ValueOf(&d).Elem(), random)
		a.Agent %= agentmap.Limit
		asRelayed(&a)
		if a.Unplaced {
			a.At = Placement{}
		}
		d.Attacker, d.Victim = d.Attacker%agentmap.Limit, d.Victim%agentmap.Limit
		kinds := []Message{&a, &d, &Action{}, &Damage{Health: 98}}
		if event := kinds[random.IntN(len(kinds))]; random.IntN(200) > 0 {
			events = append(events, event)
		} else {
			events = append(events, &Removed{})
		}
	}
	return events
}

func TestBatchesKeepEveryEventInItsPlace(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		sent := randomEvents(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.IntRange(1, 300).Draw(t, "events"))
		var packer Packer
		var got []Message
		for rest := sent; len(rest) > 0; {
			var next Message
			next, rest = packer.Next(rest)
			batch, isBatch := next.(*Batch)
			if !isBatch {
				got = append(got, next.(*Removed))
				continue
			}
			events, err := batch.Unpack()
			if _, cutErr := (&Batch{batch.Bits[:len(batch.Bits)-1]}).Unpack(); err != nil || cutErr == nil {
				t.Fatalf("whole: %v; cut short: %v", err, cutErr)
			}
			got = append(got, events...)
		}
		if !reflect.DeepEqual(got, sent) {
			t.Fatal("the events differ")
		}
	})
}
