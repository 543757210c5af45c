package netcode_test

import (
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

const (
	partyTick       = time.Second / 30
	partyBudgetKbps = 1000
)

// party is a server and its guests, who all want their whole budget.
type party struct {
	*testing.T
	endpoint *netcode.Endpoint
	guests   []*pair
	ticks    int
}

func hosting(t *testing.T, guests int, link netsim.Link, test func(p *party)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var network netsim.Network
		key, err := keys.NewKey()
		testkit.Must(t, err)
		p := &party{T: t, endpoint: netcode.NewEndpoint(network.Listen(serverAddress), netcode.Config{Key: key, Timeout: time.Minute})}
		defer p.endpoint.Close()
		for i := range guests {
			g := &pair{T: t, link: netsim.Shape(network.Listen(netip.AddrPortFrom(clientAddress.Addr(), uint16(i+1))), link, uint64(i))}
			g.server.endpoint, g.client.endpoint = p.endpoint, netcode.NewEndpoint(g.link, netcode.Config{Timeout: time.Minute})
			defer g.client.endpoint.Close()
			testkit.Must(t, g.connect(serverAddress, ""))
			g.server.SetTick(partyTick)
			g.server.SetBudget(partyBudgetKbps)
			g.server.SetStateStream(&hungryStream{})
			p.guests = append(p.guests, g)
		}
		test(p)
	})
}

// behind puts guests behind a line.
func behind(line *netsim.Bottleneck, link netsim.Link, guests ...*pair) {
	down := link
	down.Shared = line
	for _, g := range guests {
		g.link.SetLinks(link, down)
	}
}

// evening is what each guest got of its state stream over some time, and the round trips that were seen meanwhile, in order.
type evening struct {
	kbps        []float64
	roundTripsS []float64
}

func (e evening) totalKbps() (total float64) {
	for _, kbps := range e.kbps {
		total += kbps
	}
	return total
}

func (e evening) roundTripS(share float64) float64 {
	return e.roundTripsS[int(share*float64(len(e.roundTripsS)-1))]
}

func (p *party) play(span time.Duration) (e evening) {
	for _, g := range p.guests {
		g.client.stateBytes = 0
	}
	for range span / partyTick {
		time.Sleep(partyTick / 2)
		for _, g := range p.guests {
			g.client.step()
			g.client.Send(netcode.Unreliable, []byte{0}) // so that it has a packet for its acks on each tick
		}
		time.Sleep(partyTick / 2)
		p.ticks++
		for i := range p.guests {
			g := p.guests[(i+p.ticks)%len(p.guests)]
			g.server.step()
			e.roundTripsS = append(e.roundTripsS, g.server.RTT().Seconds())
		}
	}
	for _, g := range p.guests {
		e.kbps = append(e.kbps, float64(g.client.stateBytes)/125/span.Seconds())
	}
	slices.Sort(e.roundTripsS)
	p.Logf("found %d: %.0f in all, of %.0f; round trip p50 %.3f, p99 %.3f", p.endpoint.FoundUploadKbps(), e.totalKbps(), e.kbps, e.roundTripS(0.5), e.roundTripS(0.99))
	return e
}

func (p *party) expect(what string, value, low, high float64) {
	p.Helper()
	expectBetween(p.guests[0], what, value, low, high)
}

// Headers and the link's own loss take about a tenth of what is sent, so a state stream gets that much less.
func TestASharedLineIsFoundFilledAndDividedFairly(t *testing.T) {
	for _, line := range []*netsim.Bottleneck{
		{RateKbps: 3000, Queue: time.Second}, {RateKbps: 1000, Queue: 3 * time.Second}, {RateKbps: 5000, Queue: 100 * time.Millisecond}, {RateKbps: 3000, Queue: 35 * time.Millisecond},
	} {
		hosting(t, 7, internet, func(p *party) {
			behind(line, internet, p.guests...)
			p.play(8 * time.Second)
			e := p.play(time.Minute)
			p.expect("the share of the line that is found", float64(p.endpoint.FoundUploadKbps())/float64(line.RateKbps), 0.8, 1.1)
			p.expect("the share that carries the feeds", e.totalKbps()/float64(line.RateKbps), 0.7, 0.95)
			p.expect("the least share over the greatest", slices.Min(e.kbps)/slices.Max(e.kbps), 0.85, 1)
			p.expect("the round trip, p99", e.roundTripS(0.99), 0.1, 0.2)
		})
	}
}

func TestTheHostsOwnGameIsNotHeldToTheLine(t *testing.T) {
	for _, own := range []netsim.Link{{}, internet} {
		hosting(t, 4, internet, func(p *party) {
			behind(&netsim.Bottleneck{RateKbps: 1200, Queue: time.Second}, internet, p.guests[1:]...)
			behind(nil, own, p.guests[0])
			p.play(15 * time.Second)
			e := p.play(30 * time.Second)
			p.expect("the host's own rate", e.kbps[0], 850, partyBudgetKbps)
			p.expect("the guests' together", e.totalKbps()-e.kbps[0], 0.7*1200, 1200)
			p.expect("the round trip, p99", e.roundTripS(0.99), 0.1, 0.2)
		})
	}
}

func TestTheRateFollowsALineThatChanges(t *testing.T) {
	hosting(t, 6, internet, func(p *party) {
		for _, kbps := range []int{4000, 1500, 4000} {
			behind(&netsim.Bottleneck{RateKbps: kbps, Queue: time.Second}, internet, p.guests...)
			p.play(12 * time.Second)
			e := p.play(20 * time.Second)
			p.expect("the share that carries the feeds", e.totalKbps()/float64(kbps), 0.7, 0.95)
			p.expect("the round trip, p99", e.roundTripS(0.99), 0.1, 0.2)
		}
	})
}

func TestWhatCuttingDoesNotCureIsNotTakenForTheLine(t *testing.T) {
	detour, lossy := internet, internet
	detour.Delay, lossy.Loss = 150*time.Millisecond, 0.12
	for _, link := range []netsim.Link{internet, detour, lossy} {
		hosting(t, 6, internet, func(p *party) {
			p.play(5 * time.Second)
			behind(nil, link, p.guests...)
			p.play(5 * time.Second)
			p.expect("the share of the budgets that arrives", p.play(40*time.Second).totalKbps()/(6*partyBudgetKbps*(1-link.Loss)), 0.85, 1)
		})
	}
}

func TestOneNarrowGuestCostsTheOthersNothing(t *testing.T) {
	hosting(t, 3, internet, func(p *party) {
		behind(&netsim.Bottleneck{RateKbps: 300, Queue: time.Second}, internet, p.guests[0])
		p.play(5 * time.Second)
		e := p.play(30 * time.Second)
		p.expect("its own rate", e.kbps[0], 150, 300)
		p.expect("the least of the others'", slices.Min(e.kbps[1:]), 850, partyBudgetKbps)
	})
}

func TestFightingComesBeforeBulkOnTheLine(t *testing.T) {
	hosting(t, 5, internet, func(p *party) {
		behind(&netsim.Bottleneck{RateKbps: 3000, Queue: time.Second}, internet, p.guests...)
		joiner := p.guests[0].server
		joiner.SetStateStream(nil)
		joiner.SetBurst(true)
		joiner.Send(netcode.Bulk, make([]byte, 4<<20))
		p.play(8 * time.Second)
		before := joiner.Backlog(netcode.Bulk)
		e := p.play(30 * time.Second)
		p.expect("the share that carries the feeds", e.totalKbps()/3000, 0.72, 0.9)
		p.expect("bulk's share", float64(before-joiner.Backlog(netcode.Bulk))/125/30/3000, 0.04, 0.08)
	})
}

func TestAHiccupInAQuietSpellDoesNotNarrowTheBattleAfterIt(t *testing.T) {
	hosting(t, 6, internet, func(p *party) {
		budget := func(kbps int) {
			for _, g := range p.guests {
				g.server.SetBudget(kbps)
			}
		}
		budget(64)
		p.play(5 * time.Second)
		stalled := internet
		stalled.Delay += 100 * time.Millisecond
		behind(nil, stalled, p.guests...)
		p.play(time.Second / 2)
		behind(nil, internet, p.guests...)
		p.play(time.Second / 2)
		p.expect("what is taken for the line", float64(p.endpoint.FoundUploadKbps()), 128, 1000)
		p.play(2 * time.Second)
		budget(partyBudgetKbps)
		p.play(2 * time.Second)
		p.expect("the share of the budgets that arrives", p.play(2*time.Second).totalKbps()/(6*partyBudgetKbps), 0.85, 1)
	})
}
