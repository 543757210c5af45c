package netcode_test

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

const pairTick = 30 * time.Millisecond

// sendEvents has the server send an event of 100 bytes on each tick. It returns how many ticks each took, in order, and the rate down.
func (p *pair) sendEvents(count int) (delaysTicks []int, kbps float64) {
	p.server.SetTick(pairTick)
	p.server.SetBudget(512)
	p.client.got[netcode.Events] = nil
	_, before := p.link.Traffic()
	for tick := 0; len(delaysTicks) < count; tick++ {
		if tick < count {
			p.server.Send(netcode.Events, binary.LittleEndian.AppendUint32(make([]byte, 96), uint32(tick)))
		}
		p.run(pairTick)
		for _, event := range p.client.got[netcode.Events][len(delaysTicks):] {
			if sent := int(binary.LittleEndian.Uint32(event[96:])); sent != len(delaysTicks) {
				p.Fatalf("event %d came in place of %d", sent, len(delaysTicks))
			}
			delaysTicks = append(delaysTicks, tick-len(delaysTicks))
		}
	}
	_, after := p.link.Traffic()
	slices.Sort(delaysTicks)
	return delaysTicks, float64(after.WireBytes-before.WireBytes) / 125 / (float64(count) * pairTick.Seconds())
}

func TestALostPacketHoldsEventsUpForATickAndNotARoundTrip(t *testing.T) {
	for _, c := range []struct{ loss, share, mostTicks float64 }{{0.005, 0.99, 1}, {0.02, 0.99, 1}, {0.1, 0.98, 2}} {
		connected(t, netsim.Link{Delay: 50 * time.Millisecond, Loss: c.loss}, func(p *pair) {
			delays, _ := p.sendEvents(5000)
			expectBetween(p, "the ticks that the tail is behind the quickest", float64(delays[int(c.share*5000)]-delays[0]), 0, c.mostTicks)
		})
	}
}

func TestAPathThatLosesNothingGetsNoRepeats(t *testing.T) {
	connected(t, netsim.Link{Delay: 50 * time.Millisecond}, func(p *pair) {
		_, atFirst := p.sendEvents(400)
		p.sendEvents(200)
		_, later := p.sendEvents(400)
		expectBetween(p, "what repeats took, in kbit/s", atFirst-later, 25, 32)
	})
}

func TestAMalformedRepeatIsDroppedAndCounted(t *testing.T) {
	connected(t, netsim.Link{}, func(p *pair) {
		repeat := func(body []byte) []byte {
			return append(binary.LittleEndian.AppendUint16([]byte{10}, uint16(len(body))), body...)
		}
		for _, size := range []int{0, 3, 4, 4 + netcode.MaxPieceBytes + 1} {
			p.client.SendRaw(repeat(make([]byte, size)))
		}
		p.client.SendRaw(repeat([]byte{0, 0, 0, 0, 1}))    // of the hello
		p.client.SendRaw(repeat([]byte{0, 0, 0, 0x40, 1})) // far beyond the window
		p.expectWorking()
		expectBetween(p, "malformed packets", float64(p.server.endpoint.Drops()["malformed"]), 4, 4)
	})
}

func TestLateAcksCostNoRate(t *testing.T) {
	connected(t, netsim.Link{Delay: 50 * time.Millisecond}, func(p *pair) {
		p.server.SetBudget(1000)
		p.server.SetStateStream(&hungryStream{})
		steady, held := netsim.Link{Delay: 50 * time.Millisecond}, netsim.Link{Delay: 650 * time.Millisecond}
		total := 0.0
		for range 20 {
			p.link.SetLinks(steady, steady)
			total += p.downKbps(1500 * time.Millisecond)
			p.link.SetLinks(held, steady)
			total += p.downKbps(600 * time.Millisecond)
		}
		expectBetween(p, "the rate", total/40, 950, 1010)
	})
}
