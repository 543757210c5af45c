package roam

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"github.com/battlesync/battlesync/client"
)

// goods are amounts of gold, grain, iron and horses.
type goods [4]int

var startingPurse = goods{1000, 100, 100, 20}

// someOf returns up to a quarter of each.
func (g goods) someOf(random *rand.Rand) (part goods) {
	for i, amount := range g {
		part[i] = random.IntN(max(amount, 0)/4 + 1)
	}
	return part
}

func (g *goods) exchange(gave, got goods) {
	for i := range g {
		g[i] += got[i] - gave[i]
	}
}

func (g goods) bytes() []byte {
	data, _ := json.Marshal(g) // numbers cannot fail
	return data
}

func goodsIn(data []byte) (g goods) {
	_ = json.Unmarshal(data, &g) // the ledger catches garbled ones
	return g
}

func termsText(give, get []byte) string { return fmt.Sprintf("%s for %s", give, get) }

func tradeText(with client.PlayerID, gave, got []byte) string {
	return fmt.Sprintf("%s with %s", termsText(gave, got), with)
}

func (b *bot) onTraded(e client.Traded) {
	b.inbox.receive(stream{kind: kindTrade}, tradeText(e.With, e.Gave, e.Got))
	b.purse.exchange(goodsIn(e.Gave), goodsIn(e.Got))
}
