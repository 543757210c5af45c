package campaign

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Recall is an effect that looks a stored result up. The driver then calls Recalled.
type Recall struct {
	Key string

	player     *player
	connection int
	// It answers the request, or else is the receipt with that serial.
	request wire.Request
	serial  int64
}

// missedResult is a battle whose end a player who fought in it has not heard.
type missedResult struct {
	// Serial is as a receipt's.
	Serial int64  `json:"serial"`
	Key    string `json:"key"`
	Lobby  string `json:"lobby"`
}

// oweResult has a result reach a player like a receipt.
func (c *Campaign) oweResult(id wire.PlayerID, key, lobby string) {
	owed := c.missed[id]
	isKnown := slices.ContainsFunc(owed, func(m missedResult) bool { return m.Key == key })
	if id == "" || isKnown || owed == nil && len(c.missed) >= maxPlayersOwedResults {
		return
	}
	c.keepMissed(id, append(owed[max(len(owed)+1-maxMissedResults, 0):], missedResult{c.nextSerial(), key, lobby}))
	if kept := c.profiles[id]; kept != nil && kept.player != nil {
		c.sendMissedResult(kept.player)
	}
}

func (c *Campaign) keepMissed(id wire.PlayerID, owed []missedResult) {
	var data []byte
	delete(c.missed, id)
	if len(owed) > 0 {
		c.missed[id] = owed
		data, _ = json.Marshal(owed) // plain fields cannot fail
	}
	c.do(Record{missedKind, string(id), data})
}

// oweToAbsent is for those who have left a battle before its end.
func (c *Campaign) oweToAbsent(s *scene, result *wire.Result) {
	for _, score := range result.Players {
		if !slices.ContainsFunc(slices.Concat(s.players, s.spectators), func(p *player) bool { return p.profile.id == score.PlayerID }) {
			c.oweResult(score.PlayerID, result.Key, s.lobby.Code)
		}
	}
}

func foughtIn(result *wire.Result, p *player) bool {
	return slices.ContainsFunc(result.Players, func(s wire.Score) bool { return s.PlayerID == p.profile.id })
}

// oweOutcome is for a game that has not had its last result, and may never ask for it.
func (c *Campaign) oweOutcome(p *player) {
	if p.outcome != nil && !p.outcomeIsOwed && foughtIn(&p.outcome.Result, p) {
		p.outcomeIsOwed = true
		c.oweResult(p.profile.id, p.outcome.Result.Key, p.lobby.Code)
	}
}

// dropOutcome owes the result to a player whose game has not had it.
func (c *Campaign) dropOutcome(p *player, hasResult bool) {
	if p.outcome == nil {
		return
	}
	owed := c.missed[p.profile.id]
	if !hasResult {
		c.oweOutcome(p)
	} else if i := slices.IndexFunc(owed, func(m missedResult) bool { return m.Key == p.outcome.Result.Key }); i >= 0 {
		c.seenResult(p, owed[i].Serial)
	}
	p.outcome, p.outcomeIsOwed = nil, false
	c.touch(p)
}

// sendMissedResult sends one at a time, since each may be large.
func (c *Campaign) sendMissedResult(p *player) {
	if owed := c.missed[p.profile.id]; p.connected && len(owed) > 0 && p.sentMissed == 0 {
		p.sentMissed, p.recalls = owed[0].Serial, p.recalls+1
		c.do(Recall{Key: owed[0].Key, player: p, connection: p.connections, serial: owed[0].Serial})
	}
}

func (c *Campaign) seenResult(p *player, serial int64) {
	owed := c.missed[p.profile.id]
	if i := slices.IndexFunc(owed, func(m missedResult) bool { return m.Serial == serial }); i >= 0 {
		c.keepMissed(p.profile.id, slices.Delete(owed, i, i+1))
	}
	if p.sentMissed == serial {
		p.sentMissed = 0
		c.sendMissedResult(p)
	}
}

func (c *Campaign) getResult(p *player, m *wire.GetResult) wire.Message {
	if p.recalls >= maxRecalls {
		return no(wire.ReasonBusy, "%d results are being looked up for you; wait for one", p.recalls)
	}
	if refusal := c.charge(p, &recalling); refusal != nil {
		return refusal
	}
	p.recalls++
	c.do(Recall{Key: m.Key, player: p, connection: p.connections, request: m.Request})
	return nil
}

// Recalled takes what a Recall has found: the result, or else the reply that says why not. It returns what to send the player on the bulk stream, or nil.
func (c *Campaign) Recalled(now time.Time, recall Recall, result *wire.Result, refusal *wire.Reply) (wire.ClientID, wire.Message) {
	c.now = now
	p := recall.player
	p.recalls--
	if result != nil && !foughtIn(result, p) {
		result, refusal = nil, no(wire.ReasonNotMember, "only those who fought in a battle can fetch its result")
	}
	owed := c.missed[p.profile.id]
	i := slices.IndexFunc(owed, func(m missedResult) bool { return m.Serial == recall.serial })
	switch {
	case !p.connected || p.connections != recall.connection:
	case recall.serial == 0 && result != nil:
		return p.id, &wire.Recalled{Request: recall.request, Result: *result}
	case recall.serial == 0:
		c.answer(p, recall.request, refusal)
	case i >= 0 && result != nil:
		return p.id, &wire.Receipt{Serial: recall.serial, Lobby: owed[i].Lobby, Result: result}
	case i < 0 || refusal.Reason != wire.ReasonServerError: // it will never come
		c.seenResult(p, recall.serial)
	}
	return 0, nil
}

// expireMissedResults goes by the serial, which is a time.
func (c *Campaign) expireMissedResults() {
	isOld := func(m missedResult) bool { return c.now.UnixMicro()-m.Serial >= missedLifetime.Microseconds() }
	for _, id := range slices.Sorted(maps.Keys(c.missed)) {
		if slices.ContainsFunc(c.missed[id], isOld) {
			c.keepMissed(id, slices.DeleteFunc(c.missed[id], isOld))
		}
	}
}

func (c *Campaign) restoreMissed(stored Record) error {
	var owed []missedResult
	err := json.Unmarshal(stored.Data, &owed)
	for _, m := range owed {
		c.missed[wire.PlayerID(stored.Key)], c.lastReceipt = owed, max(c.lastReceipt, m.Serial)
	}
	return err
}
