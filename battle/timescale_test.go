package battle

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestATimelineAddsUpAndForgetsOnlyInThePlayersFavour(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		const first = motion.Tick(math.MaxUint32 - 50)
		var line timeline
		scales := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0.25, 1, 10}), 1, 3*keptPaces).Draw(t, "scales")
		for i, scale := range scales {
			line.set(pace{first.Add(i), scale, scale})
		}
		from := rapid.IntRange(-5, len(scales)).Draw(t, "from")
		to := rapid.IntRange(from, len(scales)).Draw(t, "to")
		want := float64(max(min(to, 0)-from, 0))
		for _, scale := range scales[max(from, 0):max(to, 0)] {
			want += scale
		}
		least, most := line.between(first.Add(from), first.Add(to))
		if least > want || most < want || len(line) > keptPaces || len(scales) < keptPaces && least != most {
			t.Fatalf("%v to %v in %d paces, want %v", least, most, len(line), want)
		}
	})
}

func TestAGameThatNeverConfirmsAPauseGainsTenSeconds(t *testing.T) {
	a := newArena(t)
	a.red.say(&wire.Pace{})
	a.blue.say(&wire.Pace{})
	a.wait(1)
	a.blue.say(&wire.Pace{Heard: take[*wire.TimeScale](a.blue)[0].Serial})
	a.wait(9 * rate)
	expect(a, "a blow of one who may not have heard", a.red.hit(sword, foe, 1), "")
	a.wait(rate + 1)
	expect(a, "a later one", a.red.hit(sword, foe, 1), wire.ReasonPaused)
}

func TestAWishThatNobodySharesGainsNothing(t *testing.T) {
	a := newArena(t)
	a.red.say(&wire.Pace{Percent: wire.MaxPercent})
	a.wait(rate)
	a.red.drive(sword, rate, 1, 0)
	expect(a, "running at 30 m/s", firstCorrection(a.red), wire.ReasonTooFast)
}

func TestFeignedStallsAreLimited(t *testing.T) {
	a := newArena(t)
	for i := range 200 {
		a.red.say(&wire.Pace{Percent: wire.NormalPercent, Stalled: i%2 == 0})
	}
	expect(a, "what the other hears of a hundred", len(take[*wire.Member](a.blue)), 2*stallBurst)
}

func TestTheSurroundingsHurtOnlyOnesOwnAndOnlySoOften(t *testing.T) {
	a := newArena(t)
	expect(a, "another's man", a.red.claim(wire.Hit{Kind: wire.Surroundings, Victim: foe, Damage: 1}, 0), wire.ReasonNotOwner)
	counted := 0
	for range 50 {
		if a.red.claim(wire.Hit{Kind: wire.Surroundings, Damage: 1}, 0) == "" {
			counted++
		}
	}
	expect(a, "of 50 at once", counted, 20)
}

func TestAGameWhoseClockIsBehindMayStrikeAsAPauseEnds(t *testing.T) {
	for behindTicks, want := range map[int]wire.Reason{clockLeadTicks: "", clockLeadTicks + 1: wire.ReasonPaused} {
		a := newArena(t)
		a.red.say(&wire.Pace{})
		a.blue.say(&wire.Pace{})
		a.wait(11 * rate)
		a.blue.say(&wire.Pace{Percent: wire.NormalPercent})
		a.wait(1)
		resumedAt := a.time.latest().from
		a.red.say(&wire.Hit{Claim: 1, Attacker: sword, Victim: foe, Damage: 1, Tick: uint32(resumedAt.Add(-behindTicks))})
		var got wire.Reason
		for _, refusal := range take[*wire.Refusal](a.red) {
			got = refusal.Reason
		}
		expect(a, "the verdict", got, want)
	}
}
