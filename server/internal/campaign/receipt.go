package campaign

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/battlesync/battlesync/netcode/wire"
)

// receipt tells a player of goods that have changed hands, with each connection until its game has seen it.
type receipt struct {
	receiptRecord
	player    wire.PlayerID
	sizeBytes int
	// committed is false while nobody may hear of it.
	committed bool
}

func (r *receipt) key() string { return fmt.Sprint(r.player, "/", r.Serial) }

// nextSerial follows the clock, so that it does not repeat after a restart.
func (c *Campaign) nextSerial() int64 {
	c.lastReceipt = max(c.lastReceipt+1, c.now.UnixMicro())
	return c.lastReceipt
}

func (c *Campaign) checkReceipts(p *player) *wire.Reply {
	switch {
	case len(c.receipts[p.profile.id]) >= maxReceipts:
		return no(wire.ReasonReceiverBehind, "the game of %s has not taken in its last %d trades and finds", p.name, maxReceipts)
	case c.receiptBytes >= maxReceiptBytes:
		return no(wire.ReasonStorageFull, "the server holds %d MB of goods that their players have not fetched, and has no room for more", maxReceiptBytes>>20)
	}
	return nil
}

// issue commits receipts together with other records, and then tells their players.
func (c *Campaign) issue(receipts []*receipt, others []Record, settled func(*Failure)) {
	records := others
	for _, r := range receipts {
		data, _ := json.Marshal(r.receiptRecord) // plain fields cannot fail
		records = append(records, Record{receiptKind, r.key(), data})
		c.addReceipt(r, len(data))
	}
	c.commit(records, func(failure *Failure) {
		for _, r := range receipts {
			if failure != nil {
				c.eraseReceipt(r)
				continue
			}
			r.committed = true
			if kept := c.profiles[r.player]; kept != nil && kept.player != nil {
				c.tell(kept.player, r.message())
			}
		}
		settled(failure)
	})
}

func (c *Campaign) addReceipt(r *receipt, sizeBytes int) {
	r.sizeBytes = sizeBytes
	c.receipts[r.player] = append(c.receipts[r.player], r)
	c.receiptBytes += sizeBytes
}

func (c *Campaign) eraseReceipt(r *receipt) {
	c.receipts[r.player] = slices.DeleteFunc(c.receipts[r.player], func(other *receipt) bool { return other == r })
	if len(c.receipts[r.player]) == 0 {
		delete(c.receipts, r.player)
	}
	c.receiptBytes -= r.sizeBytes
	c.do(Record{Kind: receiptKind, Key: r.key()})
}

func (c *Campaign) repeatReceipts(p *player) {
	for _, r := range c.receipts[p.profile.id] {
		if r.committed {
			c.tell(p, r.message())
		}
	}
}

func (c *Campaign) seen(p *player, serial int64) {
	waiting := c.receipts[p.profile.id]
	if i := slices.IndexFunc(waiting, func(r *receipt) bool { return r.Serial == serial && r.committed }); i >= 0 {
		c.eraseReceipt(waiting[i])
	}
}

// expireReceipts goes by the serial, which is a time.
func (c *Campaign) expireReceipts() {
	for _, id := range slices.Sorted(maps.Keys(c.receipts)) {
		for _, r := range slices.Clone(c.receipts[id]) {
			if r.committed && c.now.UnixMicro()-r.Serial >= profileLifetime.Microseconds() {
				c.eraseReceipt(r)
			}
		}
	}
}

func (c *Campaign) restoreReceipt(stored Record) error {
	id, _, _ := strings.Cut(stored.Key, "/")
	r := &receipt{player: wire.PlayerID(id), committed: true}
	if err := json.Unmarshal(stored.Data, &r.receiptRecord); err != nil {
		return err
	}
	c.addReceipt(r, len(stored.Data))
	slices.SortFunc(c.receipts[r.player], func(a, b *receipt) int { return cmp.Compare(a.Serial, b.Serial) })
	c.lastReceipt = max(c.lastReceipt, r.Serial)
	return nil
}
