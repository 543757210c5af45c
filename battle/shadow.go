package battle

// Shadow returns a battle that follows b under other rules. Call it before anything else, and give each
// input first to b and then to the shadow. The shadow lets pass and corrects exactly what b does, since
// that is what the players went on from. Its Violations are what its own rules would refuse.
func (b *Battle) Shadow(rules Rules) *Battle {
	setup := b.setup
	setup.Rules = rules
	shadow := New(setup, b.now)
	shadow.original = b
	return shadow
}

// RestoredShadow is Shadow for a battle that has just been restored from that state.
func (b *Battle) RestoredShadow(rules Rules, saved *Saved) (*Battle, error) {
	setup := b.setup
	setup.Rules = rules
	return restore(setup, saved, b.now, b)
}

// binding returns the rules that decide what happens.
func (b *Battle) binding() *Rules {
	if b.original != nil {
		return &b.original.rules
	}
	return &b.rules
}

// corrects reports whether a move with a verdict is sent back.
func (b *Battle) corrects(a *agent, f fault) bool {
	if b.original != nil {
		twin := b.original.agents[a.id]
		return twin != nil && twin.epoch != a.epoch
	}
	return f.reason != "" && b.rules.Mode == Enforce
}

// admits reports whether an action's location, with a verdict, is taken as a move.
func (b *Battle) admits(a *agent, f fault) bool {
	if b.original != nil {
		twin := b.original.agents[a.id]
		return twin != nil && twin.accepted.Tick != a.accepted.Tick
	}
	return f.reason == ""
}
