package battle

import (
	"testing"

	"github.com/battlesync/battlesync/netcode/wire"
)

func TestANewSeatIsAnnouncedAfterTheSamePlayersOldOneHasGone(t *testing.T) {
	a := newArena(t)
	a.seat(3, wire.Defenders).field(man(9, 0))
	a.red.TakeMessages()
	again := a.seat(2, wire.Attackers)
	a.Unseat(a.blue.Member, wire.Left)
	cards := take[*wire.Member](a.red)
	if len(cards) != 2 {
		t.Fatalf("got %d cards", len(cards))
	}
	expect(a, "the first card", cards[0].Presence, wire.Left)
	expect(a, "the second card", *cards[1], *again.card())
}
