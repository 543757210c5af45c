package console

import (
	"math"
	"slices"
	"strings"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/troops"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	usualHealth, usualDamage = 100, 35
	// firstReserveTag is clear of the tags that a player is likely to give its first men.
	firstReserveTag = 1000
)

var camps = map[client.Side]client.Vec3{client.Attackers: {Y: -10}, client.Defenders: {Y: 10}}

// addReserve reads TROOP:MEN or TROOP:MEN:TAG. Without a tag, it counts on from the entry before.
func (c *call) addReserve(reserves []client.Reserve, text string) []client.Reserve {
	parts := strings.Split(text, ":")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		c.malformed("%q is not TROOP:MEN or TROOP:MEN:TAG, such as archer:20", text)
		return reserves
	}
	reserve := client.Reserve{Troop: parts[0], Count: uint16(c.count("MEN", parts[1], math.MaxUint16)), FirstTag: firstReserveTag}
	if len(parts) == 3 {
		reserve.FirstTag = idOf[uint32](c, "the tag", parts[2], 0)
	} else if len(reserves) > 0 {
		last := reserves[len(reserves)-1]
		reserve.FirstTag = last.FirstTag + uint32(last.Count)
	}
	return append(reserves, reserve)
}

func (c *call) list(key string) []string {
	if !c.has(key) {
		return nil
	}
	return strings.Split(c.pairs[key], ",")
}

// keptReserves reads troops=.
func (c *call) keptReserves() (reserves []client.Reserve) {
	if c.has("troops") && c.has("reserves") {
		c.malformed("give troops= or reserves=, not both")
	}
	for _, entry := range c.list("troops") {
		reserves = c.addReserve(reserves, entry)
	}
	return reserves
}

// lordsArmies reads armies= and allies=.
func (c *call) lordsArmies(own client.Side) (armies []client.LordsArmy) {
	find := func(lord string) int {
		return slices.IndexFunc(armies, func(a client.LordsArmy) bool { return strings.EqualFold(a.Lord, lord) })
	}
	for _, entry := range c.list("armies") {
		lord, reserve, _ := strings.Cut(entry, ":")
		if !strings.Contains(reserve, ":") {
			c.malformed("%q is not LORD:TROOP:MEN or LORD:TROOP:MEN:TAG, such as derthert:archer:20", entry)
		}
		if find(lord) < 0 {
			armies = append(armies, client.LordsArmy{Lord: lord, Side: client.NoSide})
		}
		army := &armies[find(lord)]
		army.Troops = c.addReserve(army.Troops, reserve)
	}
	for _, lord := range c.list("allies") {
		if i := find(lord); i >= 0 {
			armies[i].Side = own
		} else {
			c.malformed("the ally %q has no entry in armies=", lord)
		}
	}
	return armies
}

// answerMuster brings the men who are called, on foot and in their side's camp.
func (s *scene) answerMuster(call client.Mustered) {
	side := s.Side()
	for _, party := range s.Parties() {
		if party.ID == call.Party {
			side = party.Side
		}
	}
	man := client.Recruit{Health: usualHealth, Weapons: []client.Weapon{{MaxDamage: usualDamage}}, Pose: client.Pose{Position: camps[side]}}
	men := troops.Ranks(man, wire.CountMen(call.Troops))
	rest := men
	for _, reserve := range call.Troops {
		for i := range reserve.Count {
			rest[i].Troop, rest[i].Tag = reserve.Troop, reserve.FirstTag+uint32(i)
		}
		rest = rest[reserve.Count:]
	}
	_, _ = s.Reinforce(client.Army{Agents: men, Party: call.Party, Muster: call.Muster}) // it fails only once the scene is over
}
