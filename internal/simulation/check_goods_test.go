package simulation

import (
	"github.com/battlesync/battlesync/client"
)

// checkGoods wants both sides of each trade and one winner of each piece of loot to get
// their receipt. Only a restarted game may get one again, and then with the same serial.
func checkGoods(h *history, fail failFunc) {
	type receipt struct {
		player int
		serial int64
	}
	receipts, traded, taken := map[string]receipt{}, map[string]string{}, map[string]bool{}
	for _, d := range h.diaries {
		items, got := map[client.DropID]string{}, map[string]bool{}
		for _, e := range d.entries {
			receive := func(goods string, serial int64) {
				if earlier, given := receipts[goods]; got[goods] || given && earlier != (receipt{d.player, serial}) {
					fail("at %v, %v got %q, which p%d has had", e.at, d, goods, earlier.player)
				}
				receipts[goods], got[goods] = receipt{d.player, serial}, true
			}
			switch what := e.what.(type) {
			case client.Traded:
				receive(string(what.Got), what.Serial)
				traded[string(what.Gave)] = string(what.Got)
			case client.LootWon:
				receive(what.Item, what.Serial)
			case client.LootDropped:
				items[what.ID] = what.Item
			case client.LootTaken:
				if what.By != 0 && items[what.ID] != "" {
					taken[items[what.ID]] = true
				}
			}
		}
	}
	if len(h.stuck) > 0 {
		return // some receipts may still be on their way
	}
	for gave, got := range traded {
		if traded[got] != gave {
			fail("p%d gave %q for %q, and nobody did the opposite", receipts[got].player, gave, got)
		}
	}
	for item := range taken {
		if _, won := receipts[item]; !won {
			fail("%q was taken, and nobody got it", item)
		}
	}
}
