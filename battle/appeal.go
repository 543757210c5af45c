package battle

// Appeal returns a battle that judges the same play by other limits. Call it before anything else, and
// give each input first to b and then to the appeal. The appeal lets pass and corrects exactly what b
// does, since that is what the players went on from; its Violations are what its own limits would refuse.
//
// Of the limits it takes those that observe mode waives.
func (b *Battle) Appeal(limits Rules) *Battle {
	setup := b.setup
	r := &setup.Rules
	r.FootSpeedMPerS, r.HorseSpeedMPerS, r.FallSpeedMPerS, r.ShiftM = limits.FootSpeedMPerS, limits.HorseSpeedMPerS, limits.FallSpeedMPerS, limits.ShiftM
	r.MaxDamage, r.ReachM, r.AttacksPerS, r.AttackBurst, r.MaxVictims = limits.MaxDamage, limits.ReachM, limits.AttacksPerS, limits.AttackBurst, limits.MaxVictims
	r.MissileSpeedMPerS, r.MissileRangeM, r.MissileFlight = limits.MissileSpeedMPerS, limits.MissileRangeM, limits.MissileFlight
	r.BlastM, r.MaxChargeDamage, r.HealPerS = limits.BlastM, limits.MaxChargeDamage, limits.HealPerS
	appeal := New(setup, b.now)
	appeal.original = b
	return appeal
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
