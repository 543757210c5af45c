package campaign

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/battlesync/battlesync/netcode/wire"
)

func placePath(place wire.Place) string {
	return strings.ToLower("lobby/places/" + place.Location + "/" + place.Name)
}

func (s *scene) placeInfo() wire.PlaceInfo {
	info := wire.PlaceInfo{Place: *s.place, Battle: s.id}
	for _, p := range s.players {
		info.Visitors = append(info.Visitors, p.id)
	}
	return info
}

func (c *Campaign) visit(p *player, m *wire.Visit) wire.Message {
	l := p.lobby
	if refusal := c.checkFit(p); refusal != nil {
		return refusal
	}
	place, found := l.world.Find(m.Location, m.Place)
	if !found {
		if refusal := c.charge(p, &misspelling); refusal != nil {
			return refusal
		}
		var nearest []string
		for _, near := range l.world.Nearest(m.Location, m.Place) {
			nearest = append(nearest, "("+near.Location+", "+near.Name+")")
		}
		return no(wire.ReasonNoSuchPlace, "there is no (%s, %s); the nearest names: %s", m.Location, m.Place, cmp.Or(strings.Join(nearest, ", "), "none"))
	}
	s := l.places[placePath(place)]
	if s != nil && len(s.players) >= c.ScenePlayers {
		return no(wire.ReasonBattleFull, "the place is full, with %d visitors", len(s.players))
	}
	if refusal := c.charge(p, &visiting); refusal != nil {
		return refusal
	}
	if s == nil {
		if refusal := c.checkCapacity(false); refusal != nil {
			return refusal
		}
		s = c.openScene(&scene{lobby: l, location: place.Location, sceneID: place.Scene, place: &place})
		l.places[s.path()] = s
	}
	c.seat(p, m.Request, s, wire.NoSide)
	return nil
}

func (c *Campaign) listPlaces(p *player, _ *wire.ListPlaces) wire.Message {
	if refusal := c.charge(p, &listing); refusal != nil {
		return refusal
	}
	list := &wire.Places{}
	for _, place := range p.lobby.world.Listing().Places {
		info := wire.PlaceInfo{Place: place}
		if s := p.lobby.places[placePath(place)]; s != nil {
			info = s.placeInfo()
		}
		list.Places = append(list.Places, info)
	}
	return list
}

// setWorld leaves places that have visitors as they are, until the last has gone.
func (c *Campaign) setWorld(p *player, m *wire.SetWorld) wire.Message {
	if refusal := checkOwner(p); refusal != nil {
		return refusal
	}
	record := worldRecordOf(m.World)
	data, _ := json.Marshal(record) // plain fields cannot fail
	if refusal := cmp.Or(c.charge(p, &uploading), c.checkRoom(len(data)-c.sizes[recordKey{worldKind, p.lobby.Code}])); refusal != nil {
		return refusal
	}
	changed, err := c.World.With(m.World)
	if err != nil {
		return no(wire.ReasonMalformed, "%v", err)
	}
	p.lobby.world = changed
	c.keep(worldKind, p.lobby.Code, record)
	return done()
}
