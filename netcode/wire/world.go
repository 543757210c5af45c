package wire

// Place is somewhere that players can visit, such as Sargot's arena.
type Place struct {
	Location, Name string
	Scene          string
	Combat         bool
}

func (p *Place) fields(c *Codec) {
	text(c, &p.Location, MaxNameBytes)
	text(c, &p.Name, MaxNameBytes)
	text(c, &p.Scene, MaxNameBytes)
	c.boolean(&p.Combat)
}

// Battlefields are the scenes for the battles at one location, or on one terrain.
type Battlefields struct {
	Name   string
	Scenes []string
}

func (b *Battlefields) fields(c *Codec) {
	text(c, &b.Name, MaxNameBytes)
	list(c, &b.Scenes, MaxScenes, name)
}

// World is the places and the battlefields of a campaign.
type World struct {
	Places              []Place
	Locations, Terrains []Battlefields
}

func (w *World) fields(c *Codec) {
	records(c, &w.Places, MaxPlaces, (*Place).fields)
	records(c, &w.Locations, MaxPlaces, (*Battlefields).fields)
	records(c, &w.Terrains, MaxPlaces, (*Battlefields).fields)
}

// SetWorld replaces the lobby's World. An empty one brings the server's back.
type SetWorld struct {
	Request Request
	World   World
}

func (m *SetWorld) fields(c *Codec) {
	integer(c, &m.Request)
	c.record(func() { m.World.fields(c) })
}

// ListPlaces asks for Places.
type ListPlaces struct{ Request Request }

func (m *ListPlaces) fields(c *Codec) { integer(c, &m.Request) }

// PlaceInfo is a place and who is in it.
type PlaceInfo struct {
	Place
	// Battle numbers its scene while it has Visitors.
	Battle   BattleID
	Visitors []ClientID
}

func (p *PlaceInfo) fields(c *Codec) {
	c.record(func() { p.Place.fields(c) })
	integer(c, &p.Battle)
	list(c, &p.Visitors, MaxFoci, integer)
}

// Places lists the places of the lobby's world.
type Places struct {
	Request Request
	Places  []PlaceInfo
}

func (m *Places) fields(c *Codec) {
	integer(c, &m.Request)
	records(c, &m.Places, MaxPlaces, (*PlaceInfo).fields)
}

// Visit asks for a Ticket to a place.
type Visit struct {
	Request         Request
	Location, Place string
}

func (m *Visit) fields(c *Codec) {
	integer(c, &m.Request)
	text(c, &m.Location, MaxNameBytes)
	text(c, &m.Place, MaxNameBytes)
}
