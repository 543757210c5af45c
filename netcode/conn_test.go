package netcode_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/netsim"
)

func randomBytes(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size), byte(size >> 8)}).Read(data)
	return data
}

// exchange sends messages of the given sizes on both streams, both ways, and expects them whole and in order.
func (p *pair) exchange(limit time.Duration, sizes ...int) {
	p.Helper()
	var sent [][]byte
	p.client.got, p.server.got = [2][][]byte{}, [2][][]byte{}
	for _, size := range sizes {
		message := randomBytes(size)
		sent = append(sent, message)
		for _, e := range []*end{&p.client, &p.server} {
			e.Send(netcode.Events, message)
			e.Send(netcode.Bulk, message)
		}
	}
	received := func() [][][]byte { return slices.Concat(p.client.got[:], p.server.got[:]) }
	p.runUntil(limit, func() bool {
		return !slices.ContainsFunc(received(), func(got [][]byte) bool { return len(got) < len(sent) })
	})
	for i, got := range received() {
		if !slices.EqualFunc(got, sent, bytes.Equal) {
			p.Fatalf("stream %d got %d of %d messages, or not the same (%v, %v)", i, len(got), len(sent), p.client.Err(), p.server.Err())
		}
	}
}

func TestLargeMessagesArriveWholeUnderMovementLoad(t *testing.T) {
	for name, link := range map[string]netsim.Link{"internet": internet, "dreadful": dreadful} {
		t.Run(name, func(t *testing.T) {
			connected(t, link, func(p *pair) {
				p.network.Tap(func(payload []byte, _, _ netip.AddrPort) {
					if len(payload) > envelope.MaxDatagramBytes {
						p.Errorf("a datagram of %d bytes", len(payload))
					}
				})
				for _, e := range []*end{&p.client, &p.server} {
					e.SetBudget(1000)
					e.SetBurst(true)
					e.SetStateStream(&hungryStream{})
				}
				const piece = netcode.MaxPieceBytes
				p.exchange(5*time.Minute, 0, 1, 127*piece, 128*piece, 255*piece, 256*piece, 2<<20, 3)
				if p.client.stateBytes == 0 || p.server.stateBytes == 0 {
					p.Error("the state was starved")
				}
			})
		})
	}
}

func TestNothingChangesWhenCountersWrap(t *testing.T) {
	connected(t, netsim.Link{Delay: 20 * time.Millisecond}, func(p *pair) {
		p.run(500 * time.Millisecond) // between two pings, so that nothing is in flight
		netcode.NearlyWrap(p.client.Conn, p.server.Conn)
		p.link.SetLinks(internet, internet)
		p.exchange(10*time.Second, 100_000, 5, 50_000)
		if drops := p.server.endpoint.Drops(); len(drops) > 0 {
			p.Errorf("drops: %v", drops)
		}
	})
}

func TestClocksAgreeAlsoPastTheWrapOfTheirStamps(t *testing.T) {
	connected(t, internet, func(p *pair) {
		p.client.SetStateStream(&hungryStream{})
		p.client.SetBudget(64)
		for _, idle := range []time.Duration{0, 72 * time.Minute} {
			for start := time.Now(); time.Since(start) < idle; time.Sleep(500 * time.Millisecond) {
				p.client.step()
				p.server.step()
			}
			p.run(12 * time.Second)
			now := time.Now()
			if off := p.client.PeerClock(now) - p.server.Clock(now); off.Abs() > time.Millisecond {
				p.Errorf("after %v the clocks differ by %v", idle, off)
			}
			if rtt := p.client.RTT(); rtt < 100*time.Millisecond || rtt > 120*time.Millisecond {
				p.Errorf("after %v the round trip is %v", idle, rtt)
			}
		}
	})
}

func TestOnlyAnIdleLinkIsPinged(t *testing.T) {
	connected(t, netsim.Link{Delay: 10 * time.Millisecond}, func(p *pair) {
		sentUp := func(span time.Duration) int64 {
			before, _ := p.link.Traffic()
			p.run(span)
			after, _ := p.link.Traffic()
			return after.Datagrams - before.Datagrams
		}
		if idle := sentUp(time.Minute); idle < 55 || idle > 125 {
			p.Errorf("%d datagrams in an idle minute, for a ping or its answer each second", idle)
		}
		state := &hungryStream{}
		p.client.SetBudget(100)
		p.client.SetStateStream(state)
		if busy := sentUp(time.Minute); busy > int64(state.filled)+1 {
			p.Errorf("%d datagrams for %d of data", busy, state.filled)
		}
	})
}

func TestIdleLinkSurvivesHeavyLoss(t *testing.T) {
	connected(t, dreadful, func(p *pair) {
		p.run(20 * time.Minute)
		p.expectWorking()
	})
}

func TestSilenceIsATimeout(t *testing.T) {
	connected(t, netsim.Link{}, func(p *pair) {
		p.expectWorking()
		p.link.SetLinks(netsim.Link{Loss: 1}, netsim.Link{Loss: 1})
		p.run(4800 * time.Millisecond)
		if p.server.Err() != nil {
			p.Fatal("closed early")
		}
		p.run(400 * time.Millisecond)
		if !errors.Is(p.server.Err(), netcode.ErrTimeout) || !errors.Is(p.client.Err(), netcode.ErrTimeout) {
			p.Errorf("got %v and %v", p.server.Err(), p.client.Err())
		}
	})
}

func TestGoodbyeFollowsTheLastEvent(t *testing.T) {
	connected(t, internet, func(p *pair) {
		p.client.Send(netcode.Events, randomBytes(100_000))
		p.client.Close([]byte("done"))
		p.run(3 * time.Second)
		var goodbye *netcode.GoodbyeError
		if !errors.As(p.server.Err(), &goodbye) || string(goodbye.Reason) != "done" || len(p.server.got[netcode.Events]) != 1 {
			p.Errorf("the server has %v and %d messages", p.server.Err(), len(p.server.got[netcode.Events]))
		}
		if !errors.Is(p.client.Err(), netcode.ErrClosed) {
			p.Errorf("the client has %v", p.client.Err())
		}
	})
}

// A player whose goodbye is lost counts as dropped, and its army stays for the grace period.
func TestGoodbyeCrossesADreadfulLink(t *testing.T) {
	const closings = 200
	unheard := 0
	for closing := range closings {
		connected(t, dreadful, func(p *pair) {
			for range closing { // moves the link's chance on
				p.client.Send(netcode.Events, []byte("up"))
				p.run(time.Millisecond)
			}
			p.client.Close(nil)
			p.run(7 * time.Second)
			if goodbye := (*netcode.GoodbyeError)(nil); !errors.As(p.server.Err(), &goodbye) {
				unheard++
			}
		})
	}
	if unheard > 0 {
		t.Errorf("%d of %d goodbyes were never heard", unheard, closings)
	}
}

func TestConnectionFollowsItsClient(t *testing.T) {
	connected(t, internet, func(p *pair) {
		p.socket.Rebind(otherAddress)
		p.run(10 * time.Second)
		p.expectWorking()
		if p.server.Peer().Address() != otherAddress {
			p.Errorf("the server sends to %v", p.server.Peer())
		}
	})
}

func TestPeerThatNeverReadsHitsABound(t *testing.T) {
	connected(t, netsim.Link{}, func(p *pair) {
		for range 100 {
			p.server.Send(netcode.Events, make([]byte, 100_000))
		}
		if !errors.Is(p.server.Err(), netcode.ErrBacklog) {
			p.Errorf("got %v", p.server.Err())
		}
	})
}

// plainSocket hides a real socket's type, which keeps an endpoint on the portable path.
type plainSocket struct{ netcode.Socket }

func TestRealSockets(t *testing.T) {
	for _, c := range [][2]string{{"127.0.0.1", "127.0.0.1"}, {"::1", "::1"}, {"", "127.0.0.1"}, {"", "::1"}} {
		for _, portable := range []bool{false, true} {
			t.Run(fmt.Sprintf("serving %q, from %s, portable %v", c[0], c[1], portable), func(t *testing.T) {
				client, err := netcode.ListenUDP(net.JoinHostPort(c[1], "0"))
				if err != nil {
					t.Skipf("this machine lacks the address: %v", err)
				}
				server, err := netcode.ListenUDP(net.JoinHostPort(c[0], "0"))
				testkit.Must(t, err)
				address := netip.AddrPortFrom(netip.MustParseAddr(c[1]), server.LocalAddr().(*net.UDPAddr).AddrPort().Port())
				if portable {
					server = plainSocket{server}
				}
				p := &pair{T: t}
				p.open(server, client)
				testkit.Must(t, p.connect(address, ""))
				_, err = client.WriteToUDPAddrPort(make([]byte, 5000), address)
				testkit.Must(t, err)
				p.exchange(time.Minute, 1, 30_000, 500)
				if drops := p.server.endpoint.Drops(); drops["oversized"]+drops["socket_error"] != 1 || drops["forged"] > 0 {
					t.Errorf("drops: %v", drops)
				}
			})
		}
	}
}

func TestSharedClockNeverJumps(t *testing.T) {
	connected(t, netsim.Link{}, func(p *pair) {
		p.client.SetStateStream(&hungryStream{})
		p.client.SetBudget(64)
		p.run(time.Second)
		p.link.SetLinks(netsim.Link{}, netsim.Link{Delay: 800 * time.Millisecond})
		then := time.Now()
		last := p.client.PeerClock(then)
		p.runUntil(30*time.Second, func() bool {
			reading := p.client.PeerClock(then)
			expectBetween(p, "a change of the offset in ms", (reading-last).Seconds()*1000, -21, 21)
			last = reading
			return false
		})
	})
}
