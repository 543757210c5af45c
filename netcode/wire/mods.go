package wire

// Mods are what a game is made of. Players of one lobby must have the same.
type Mods struct {
	// Game is its version.
	Game string
	// Modules are in the order of their loading.
	Modules []Module
	// Any is for a tool, which fits every lobby.
	Any bool
}

// Module is a mod, or a part of the game.
type Module struct {
	ID, Version string
	// Optional modules do not matter, as one that changes only the interface.
	Optional bool
}

func (m *Mods) fields(c *Codec) {
	text(c, &m.Game, MaxNameBytes)
	records(c, &m.Modules, MaxModules, func(module *Module, c *Codec) {
		text(c, &module.ID, MaxNameBytes)
		text(c, &module.Version, MaxNameBytes)
		c.boolean(&module.Optional)
	})
	c.boolean(&m.Any)
}
