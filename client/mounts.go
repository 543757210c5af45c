package client

import (
	"cmp"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Mount puts one of this client's men on a loose horse nearby. A Mounted or a Refused event
// follows. A horse of another's comes with an Acquired event, and stays in the rider's party.
func (b *Battle) Mount(rider, horse Index) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	m, err := b.moverOf(rider)
	mount := b.agents[horse]
	if m == nil {
		return err
	}
	if mount == nil {
		b.refuseMount(rider, wire.ReasonLate)
		return nil
	}
	if !b.live {
		b.refuseMount(rider, wire.ReasonInterrupted)
		return nil
	}
	if mount.Kind != Horse || b.agents[rider].Kind != Foot || m.horse != nil {
		return fmt.Errorf("agent %d cannot mount %d: that takes a man on foot, and a horse", rider, horse)
	}
	b.sendRelocations()
	m.askedToRide = true
	m.ride(mount, b.clock.moment(time.Now()))
	return b.tell(&wire.Mount{Rider: rider, Horse: horse, On: true, Tick: b.now(), ViewLagTicks: b.viewLagTicks()})
}

// Dismount takes one of this client's riders off its horse. It is not needed when either has fallen.
// Within a second of a Hit on somebody else's rider or his horse, it says that the blow unhorsed him, as Effect.Unhorse does. For any other agent it does nothing.
func (b *Battle) Dismount(rider Index) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if victim := b.announcedAgent(rider); victim != nil && victim.mover == nil && time.Since(victim.struckAt) < time.Second {
		return b.tell(&wire.Mount{Rider: rider, Horse: victim.Mount, Tick: b.now(), Thrown: true})
	}
	m := b.movers[rider]
	if m == nil { // the game cannot know that another's rider has just fallen
		return b.checkPlaying()
	}
	if m.horse == nil {
		return nil
	}
	if !b.live {
		b.refuseMount(rider, wire.ReasonInterrupted)
		return nil
	}
	horse := m.horse.Index
	m.askedToRide = true
	m.ride(nil, b.clock.moment(time.Now()))
	return b.tell(&wire.Mount{Rider: rider, Horse: horse, Tick: b.now()})
}

// noteStruck remembers a blow on a rider or his horse, for Dismount.
func (b *Battle) noteStruck(hit *Hit) {
	if victim := b.agents[hit.Victim]; victim != nil && hit.Object == 0 && hit.Kind.IsAttack() {
		if rider := cmp.Or(victim.rider, victim); rider.Mounted {
			rider.struckAt = time.Now()
		}
	}
}

func (b *Battle) refuseMount(rider Index, reason Reason) {
	if !b.ended {
		b.queue.push(Refused{Subject: OfMount, Agent: rider, At: time.Now(), Reason: reason})
	}
}

// setRide records the server's word. The horse is remembered after a dismounting, for the view, which trails.
func (a *agent) setRide(horse *agent, on bool, at motion.Tick) {
	if a.Mounted && a.horse.rider == a {
		a.horse.rider = nil
	}
	a.Mounted, a.Mount = on, 0
	if on {
		a.horse, a.Mount, a.mountedAt, horse.rider = horse, horse.Index, at, a
		a.walkedUntil = at
	}
}

// ridden returns the horse that the server has it on, or nil.
func (a *agent) ridden() *agent {
	if a.Mounted {
		return a.horse
	}
	return nil
}

func (b *Battle) onMount(m *wire.Mount) {
	rider, horse := b.announcedAgent(m.Rider), b.announcedAgent(m.Horse)
	if horse != nil {
		horse.Party = m.Party
		b.changeLoan(horse, m.Loan)
	}
	if rider == nil || horse == nil {
		return // it comes whole when it is announced
	}
	rider.setRide(horse, m.On, motion.Tick(m.Tick))
	if own := rider.mover; own != nil && m.Thrown {
		own.askedToRide = false
	}
	// If the game has not asked in this spell, it did in an earlier one.
	if own := rider.mover; own != nil && (m.On && own.wanted == horse || !own.askedToRide) {
		own.ride(rider.ridden(), b.clock.moment(time.Now()))
	}
	b.queue.push(Mounted{m.Rider, m.Horse, m.On, b.clock.timeOf(m.Tick), m.Thrown})
}

func (b *Battle) onMountRefused(index Index) {
	if a := b.agents[index]; a != nil && a.mover != nil {
		wanted := a.mover.wanted
		a.mover.ride(a.ridden(), b.clock.moment(time.Now()))
		a.mover.wanted = wanted
	}
}

// part frees whoever rode with an agent that is gone.
func (b *Battle) part(gone *agent) {
	gone.setRide(nil, false, 0)
	if rider := gone.rider; rider != nil {
		rider.setRide(nil, false, 0)
		if m := rider.mover; m != nil && m.horse == gone {
			m.ride(nil, b.clock.moment(time.Now()))
		}
	}
}
