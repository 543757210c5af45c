package motion

// heading returns the direction of a velocity in 256ths of a turn, to within one.
func heading(velocity *[3]int16) uint8 {
	x, y := int32(velocity[0]), int32(velocity[1])
	width, height := max(x, -x), max(y, -y)
	slope := 256 * min(width, height) / max(width, height, 1)
	angle := (slope*(32*256+11*(256-slope)) + 1<<15) >> 16
	if height > width {
		angle = 64 - angle
	}
	if x < 0 {
		angle = 128 - angle
	}
	if y < 0 {
		angle = -angle
	}
	return uint8(angle)
}

// steering learns whether a game's movement direction turns with the velocity, which is then the better prediction.
type steering struct{ advantage int32 }

func (s *steering) holds() bool { return s.advantage > 0 }

func (s *steering) observe(base, state *State) {
	turned := state.MoveYaw - base.MoveYaw
	plain, steered := int32(int8(turned)), int32(int8(turned-heading(&state.Velocity)+heading(&base.Velocity)))
	s.advantage += max(plain, -plain) - max(steered, -steered) - s.advantage/64
}
