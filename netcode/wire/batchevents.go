package wire

import (
	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/internal/bitio"
)

// lastEvent is what a batch's next event is given as a difference from.
type lastEvent struct {
	exists   bool
	tick     uint32
	position [3]int32
}

func (last *lastEvent) packTick(w *bitio.Writer, tick uint32) {
	if last.exists {
		w.Codes([]uint32{bitio.Zigzag(int32(tick - last.tick))}, tickOrders[:])
	} else {
		w.Write(uint64(tick), 32)
	}
	last.exists, last.tick = true, tick
}

func (last *lastEvent) unpackTick(r *bitio.Reader) uint32 {
	if last.exists {
		var code [1]uint32
		r.Codes(code[:], tickOrders[:])
		last.tick += uint32(bitio.Unzigzag(code[0]))
	} else {
		last.exists, last.tick = true, uint32(r.Read(32))
	}
	return last.tick
}

func (last *lastEvent) packAction(w *bitio.Writer, a *Action) {
	w.Flag(!a.Unplaced)
	last.packTick(w, a.Tick)
	w.Codes([]uint32{uint32(a.Weapon), uint32(a.Object)}, actionOrders[:])
	if !a.Unplaced {
		w.Write(uint64(a.At.Yaw%(1<<yawBits)), yawBits)
		codes := [len(placeOrders)]uint32{bitio.Zigzag(int32(a.At.Pitch))}
		for axis, position := range a.At.Position {
			codes[1+axis] = bitio.Zigzag(position - last.position[axis])
		}
		w.Codes(codes[:], placeOrders[:])
		last.position = a.At.Position
	}
	if a.Kind != Release {
		return
	}
	w.Flag(a.Launch.Aimed())
	if a.Launch.Aimed() {
		var codes [len(launchOrders)]uint32
		for axis := range 3 {
			codes[axis], codes[3+axis] = bitio.Zigzag(a.Launch.Offset[axis]), bitio.Zigzag(a.Launch.Velocity[axis])
		}
		w.Codes(codes[:], launchOrders[:])
	}
}

func (last *lastEvent) unpackAction(r *bitio.Reader, a *Action) {
	var codes [len(launchOrders)]uint32
	a.Unplaced = r.Read(1) == 0
	a.Tick = last.unpackTick(r)
	r.Codes(codes[:len(actionOrders)], actionOrders[:])
	a.Weapon, a.Object = uint8(codes[0]), ObjectID(codes[1])
	if !a.Unplaced {
		a.At.Yaw = uint16(r.Read(yawBits))
		r.Codes(codes[:len(placeOrders)], placeOrders[:])
		for axis := range last.position {
			last.position[axis] += bitio.Unzigzag(codes[1+axis])
		}
		a.At.Pitch, a.At.Position = int8(bitio.Unzigzag(codes[0])), last.position
	}
	if a.Kind == Release && r.Read(1) == 1 {
		r.Codes(codes[:], launchOrders[:])
		for axis := range 3 {
			a.Launch.Offset[axis], a.Launch.Velocity[axis] = bitio.Unzigzag(codes[axis]), bitio.Unzigzag(codes[3+axis])
		}
	}
}

func (last *lastEvent) packDamage(w *bitio.Writer, d *Damage, indexBits uint) {
	w.Write(uint64(d.Attacker)<<1|1, 1+indexBits)
	w.Write(uint64(d.Victim), indexBits)
	last.packTick(w, d.Tick)
	w.Codes([]uint32{uint32(d.Damage), uint32(d.Health), uint32(d.Kind)}, damageOrders[:])
	extra := [...]uint32{d.Claim, uint32(d.Shield), uint32(d.Object)}
	w.Flag(extra != [3]uint32{})
	if extra != [3]uint32{} {
		w.Codes(extra[:], extraOrders[:])
	}
	w.Flag(d.Effect != Effect{})
	if d.Effect != (Effect{}) {
		packEffect(w, &d.Effect)
	}
}

func (last *lastEvent) unpackDamage(r *bitio.Reader, indexBits uint) *Damage {
	d := &Damage{Attacker: agentmap.Index(r.Read(indexBits)), Victim: agentmap.Index(r.Read(indexBits)), Tick: last.unpackTick(r)}
	var codes, extra [3]uint32
	r.Codes(codes[:], damageOrders[:])
	if r.Read(1) == 1 {
		r.Codes(extra[:], extraOrders[:])
	}
	d.Damage, d.Health, d.Kind = int32(codes[0]), int32(codes[1]), HitKind(codes[2])
	d.Claim, d.Shield, d.Object = extra[0], uint8(extra[1]), ObjectID(extra[2])
	if r.Read(1) == 1 {
		d.Effect = unpackEffect(r)
	}
	return d
}

func packEffect(w *bitio.Writer, e *Effect) {
	for _, flag := range [...]bool{e.KnockDown, e.KnockBack, e.Unhorse, e.Directed} {
		w.Flag(flag)
	}
	if e.Directed {
		w.Write(uint64(e.Yaw), 8)
		w.Codes([]uint32{bitio.Zigzag(int32(e.Pitch))}, pitchOrders[:])
	}
	w.Codes([]uint32{uint32(e.BodyPart), uint32(e.DamageType), uint32(e.Data), uint32(e.Data >> 32)}, effectOrders[:])
}

func unpackEffect(r *bitio.Reader) Effect {
	e := Effect{KnockDown: r.Read(1) == 1, KnockBack: r.Read(1) == 1, Unhorse: r.Read(1) == 1, Directed: r.Read(1) == 1}
	var codes [len(effectOrders)]uint32
	if e.Directed {
		e.Yaw = uint8(r.Read(8))
		r.Codes(codes[:1], pitchOrders[:])
		e.Pitch = int8(bitio.Unzigzag(codes[0]))
	}
	r.Codes(codes[:], effectOrders[:])
	e.BodyPart, e.DamageType, e.Data = uint8(codes[0]), uint8(codes[1]), int64(codes[2])|int64(codes[3])<<32
	return e
}
