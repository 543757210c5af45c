package netcode_test

import (
	"testing"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

func expectBetween(p *pair, what string, value, low, high float64) {
	p.Helper()
	if value < low || value > high {
		p.Errorf("%s is %.3f, want %v to %v", what, value, low, high)
	}
}

func TestBudgetIsFilledAndNotExceeded(t *testing.T) {
	connected(t, internet, func(p *pair) {
		state := &hungryStream{}
		p.server.SetBudget(1000)
		p.server.SetStateStream(state)
		p.server.Send(netcode.Bulk, make([]byte, 2<<20))
		expectBetween(p, "the rate", p.downKbps(20*time.Second), 950, 1000)
		expectBetween(p, "bulk's share", float64(2<<20-p.server.Backlog(netcode.Bulk))/2.5e6, 0.1, 0.15)
		expectBetween(p, "the share reported lost", float64(state.lost)/float64(state.filled), 0.01, 0.035)
		expectBetween(p, "the packets unsettled", float64(state.filled-state.lost-state.delivered), 0, 30)
	})
}

func TestEventsGoFirstButLeaveRoomForTheStateStream(t *testing.T) {
	connected(t, netsim.Link{}, func(p *pair) {
		p.server.SetBudget(1000)
		p.server.SetStateStream(&hungryStream{})
		p.server.Send(netcode.Events, make([]byte, 2<<20))
		p.run(10 * time.Second)
		expectBetween(p, "the state's share", float64(p.client.stateBytes)/1.25e6, 0.3, 0.45)
	})
}

func TestEventsAndBulkTogetherLeaveRoomForTheStateStream(t *testing.T) {
	connected(t, netsim.Link{}, func(p *pair) {
		p.server.SetBudget(1000)
		p.server.SetStateStream(&hungryStream{})
		p.server.Send(netcode.Events, make([]byte, 2<<20))
		p.server.Send(netcode.Bulk, make([]byte, 40_000))
		p.server.Send(netcode.Bulk, make([]byte, 2<<20))
		p.run(10 * time.Second)
		expectBetween(p, "the state's share", float64(p.client.stateBytes)/1.25e6, 0.28, 0.4)
		expectBetween(p, "bulk messages", float64(len(p.client.got[netcode.Bulk])), 1, 1)
	})
}

func TestBurstExceedsTheBudget(t *testing.T) {
	connected(t, internet, func(p *pair) {
		p.server.SetBudget(500)
		p.server.SetBurst(true)
		p.server.Send(netcode.Bulk, make([]byte, 2<<20))
		p.run(4 * time.Second)
		if len(p.client.got[netcode.Bulk]) != 1 {
			p.Errorf("%d bytes are left", p.server.Backlog(netcode.Bulk))
		}
	})
}

func TestRateFollowsThePath(t *testing.T) {
	connected(t, internet, func(p *pair) {
		p.server.SetBudget(1000)
		p.server.SetStateStream(&hungryStream{})
		narrow := internet
		narrow.RateKbps = 300
		p.link.SetLinks(internet, narrow)
		p.run(4 * time.Second)
		expectBetween(p, "the rate on a narrow path", p.downKbps(time.Minute), 210, 320)
		expectBetween(p, "the round trip there in s", p.server.RTT().Seconds(), 0.1, 0.3)

		lossy := internet
		lossy.Loss = 0.15
		p.link.SetLinks(lossy, lossy)
		p.run(6 * time.Second)
		expectBetween(p, "the rate under random loss", p.downKbps(time.Minute), 900, 1000)
	})
}

func TestLongerPathIsNotTakenForCongestion(t *testing.T) {
	connected(t, internet, func(p *pair) {
		p.server.SetBudget(1000)
		p.server.SetStateStream(&hungryStream{})
		p.run(3 * time.Second)
		detour := internet
		detour.Delay += 80 * time.Millisecond
		p.link.SetLinks(detour, detour)
		p.run(3 * time.Second)
		expectBetween(p, "the rate", p.downKbps(20*time.Second), 900, 1000)
	})
}

func TestRateBacksOffUnderLossThatItCauses(t *testing.T) {
	for _, widthKbps := range []int{400, 700, 800} {
		connected(t, internet, func(p *pair) {
			state := &hungryStream{}
			p.server.SetBudget(1000)
			p.server.SetStateStream(state)
			p.link.SetLinks(internet, netsim.Link{Delay: internet.Delay, Loss: internet.Loss, RateKbps: widthKbps, Queue: 30 * time.Millisecond})
			p.run(6 * time.Second)
			*state = hungryStream{allowed: state.allowed}
			rate := p.downKbps(time.Minute)
			expectBetween(p, "the share of the path that is used", rate/float64(widthKbps), 0.7, 1.1)
			expectBetween(p, "the loss", float64(state.lost)/float64(state.filled), 0, 0.13)

			p.link.SetLinks(internet, internet)
			p.run(10 * time.Second)
			expectBetween(p, "the rate afterwards", p.downKbps(10*time.Second), 950, 1000)
		})
	}
}

func TestRandomLossCostsLittleRate(t *testing.T) {
	for _, loss := range []float64{0.02, 0.05, 0.1, 0.15, 0.25} {
		connected(t, netsim.Link{Delay: internet.Delay, Jitter: internet.Jitter, Loss: loss}, func(p *pair) {
			p.server.SetBudget(512)
			p.server.SetStateStream(&hungryStream{})
			rate := p.downKbps(2 * time.Minute)
			expectBetween(p, "the rate", rate, 0.8*512, 512)
		})
	}
}

func TestAnAckThatWaitsForASlowTickIsNoLoss(t *testing.T) {
	const tick = 100 * time.Millisecond
	connected(t, netsim.Link{Delay: time.Millisecond}, func(p *pair) {
		state := &hungryStream{}
		p.client.SetTick(tick)
		p.client.SetBudget(64)
		p.client.SetStateStream(state)
		for step := range 1000 {
			time.Sleep(tick / 10)
			if step%10 == 0 {
				p.server.step()
			}
			p.client.step()
		}
		expectBetween(p, "the share taken for lost", float64(state.lost)/float64(state.filled), 0, 0)
	})
}
