package csharp_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

var (
	transportLossy = netsim.Link{Delay: 15 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05, Duplication: 0.05}
	// transportSizes lie around the edges of a length prefix and of a segment. TransportPeers.cs has the same.
	transportSizes = []int{0, 1, 127, 128, 1145, 1146, 1147, 1148, 1149, 16383, 16384, 2 << 20, 3, 150_000, 0, 50}
)

// TestTransport runs each of TransportPeers.cs against a Go endpoint.
func TestTransport(t *testing.T) {
	scenes := []struct {
		peer string
		link netsim.Link
		// goodbyes is how many connections the client ends with one.
		goodbyes int
	}{
		{"TransportMessages", transportLossy, 1},
		{"TransportNarrowWindow", transportLossy, 1},
		{"TransportFeedsNotesAndClock", transportLossy, 1},
		{"TransportEndings", transportLossy, 1},
		{"TransportNewAddress", transportLossy, 1},
		{"TransportWrongVersion", netsim.Link{}, 0},
		{"TransportAllocations", netsim.Link{Loss: 0.02}, 1},
	}
	onEachPlatform(t, func(t *testing.T, p platform) {
		for _, scene := range scenes {
			t.Run(scene.peer, func(t *testing.T) {
				t.Parallel()
				server := transportListen(t, scene.link)
				server.nat.spoilsVersion.Store(scene.peer == "TransportWrongVersion")
				p.peer(t, nil, scene.peer, server.join)
				server.stop()
				if server.goodbyes != scene.goodbyes {
					t.Errorf("the server heard %d goodbyes, want %d", server.goodbyes, scene.goodbyes)
				}
				for _, reason := range []string{"malformed", "oversized", "forged", "oversized_message"} {
					if count := server.endpoint.Drops()[reason]; count > 0 {
						t.Errorf("the server dropped %d datagrams as %s", count, reason)
					}
				}
			})
		}
	})
}

// BenchmarkTransportDatagram reports what a full datagram costs the C# client, without the socket.
func BenchmarkTransportDatagram(b *testing.B) {
	for _, p := range []platform{dotnet, mono} {
		b.Run(p.name, func(b *testing.B) {
			p.require(b)
			var sendMicros, receiveMicros float64
			_, err := fmt.Sscan(string(p.peer(b, nil, "TransportCost")), &sendMicros, &receiveMicros)
			testkit.Must(b, err)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(sendMicros, "µs/sent")
			b.ReportMetric(receiveMicros, "µs/received")
		})
	}
}

// transportNAT shows the server its loopback clients at an address that can change, and loses what is sent to an old one.
type transportNAT struct {
	netcode.Socket
	moves         atomic.Uint32
	spoilsVersion atomic.Bool
}

func (n *transportNAT) outside() netip.Addr {
	return netip.AddrFrom4([4]byte{127, 0, 0, byte(1 + n.moves.Load())})
}

func (n *transportNAT) ReadFromUDPAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	size, from, err := n.Socket.ReadFromUDPAddrPort(buffer)
	if at := bytes.Index(buffer[:max(size, 0)], []byte("battlesync")); at >= 0 && n.spoilsVersion.Load() {
		buffer[at+len("battlesync")]++
	}
	return size, netip.AddrPortFrom(n.outside(), from.Port()), err
}

func (n *transportNAT) WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	if to.Addr() != n.outside() {
		return len(datagram), nil
	}
	return n.Socket.WriteToUDPAddrPort(datagram, netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), to.Port()))
}

type transportServer struct {
	t        *testing.T
	endpoint *netcode.Endpoint
	nat      *transportNAT
	join     string
	stop     func()
	goodbyes int
}

func transportListen(t *testing.T, link netsim.Link) *transportServer {
	key, err := keys.NewKey()
	testkit.Must(t, err)
	socket, err := netcode.ListenUDP("127.0.0.1:0")
	testkit.Must(t, err)
	s := &transportServer{t: t, nat: &transportNAT{Socket: socket}, join: socket.LocalAddr().String() + "#" + key.Public().Fingerprint()}
	s.endpoint = netcode.NewEndpoint(netsim.Shape(s.nat, link, 1), netcode.Config{Key: key})
	var serving sync.WaitGroup
	stopping := make(chan struct{})
	serving.Go(func() { s.serve(stopping) })
	s.stop = sync.OnceFunc(func() {
		close(stopping)
		serving.Wait()
		s.endpoint.Close()
	})
	t.Cleanup(s.stop)
	return s
}

func (s *transportServer) serve(stopping <-chan struct{}) {
	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	var guests []*transportGuest
	for {
		select {
		case conn := <-s.endpoint.Accepted():
			guests = append(guests, &transportGuest{Conn: conn, server: s})
		case <-tick.C:
			for _, guest := range guests {
				guest.step()
			}
		case <-stopping:
			for _, guest := range guests {
				if goodbye := (*netcode.GoodbyeError)(nil); errors.As(guest.Err(), &goodbye) {
					s.goodbyes++
				}
			}
			return
		}
	}
}

// transportGuest obeys the orders that come as events, the hello included. It echoes all else.
type transportGuest struct {
	*netcode.Conn
	server      *transportServer
	pausedUntil time.Time
	// expecting is how many of transportSizes are still to come on each reliable stream.
	expecting [2]int
	feed      transportFeed
}

func (g *transportGuest) step() {
	g.Receive(g.feed.receive)
	for _, stream := range []netcode.Stream{netcode.Events, netcode.Bulk, netcode.Unreliable} {
		for time.Now().After(g.pausedUntil) {
			message, ok := g.NextMessage(stream)
			if !ok {
				break
			}
			g.handle(stream, message)
		}
	}
	g.Flush(time.Now())
}

func (g *transportGuest) handle(stream netcode.Stream, message []byte) {
	if stream != netcode.Unreliable && g.expecting[stream] > 0 {
		index := len(transportSizes) - g.expecting[stream]
		if !bytes.Equal(message, transportPattern(stream, index)) {
			g.server.t.Errorf("message %d of stream %d is spoilt", index, stream)
		}
		g.expecting[stream]--
		if g.expecting[stream] == 0 {
			g.Send(stream, []byte("all came"))
		}
		return
	}
	switch string(message) {
	case "hello":
		g.LimitMessages(4 << 20)
	case "hello for patterns":
		g.LimitMessages(4 << 20)
		g.SetBudget(30_000)
		g.Send(stream, message)
		for stream := range g.expecting {
			g.expecting[stream] = len(transportSizes)
			for index := range transportSizes {
				g.Send(netcode.Stream(stream), transportPattern(netcode.Stream(stream), index))
			}
		}
		g.pausedUntil = time.Now().Add(1500 * time.Millisecond)
		return
	case "pause":
		g.pausedUntil = time.Now().Add(700 * time.Millisecond)
	case "refuse":
		g.Close([]byte("full"))
	case "leave":
		g.Send(stream, []byte("last words"))
		g.Close([]byte("farewell"))
	case "oversize":
		g.Send(stream, make([]byte, 4<<20+1))
	case "move":
		g.server.nat.moves.Add(1)
	case "address":
		message = []byte(g.Peer().Address().Addr().String())
	case "epoch":
		now := time.Now()
		message = strconv.AppendInt(nil, now.Add(-g.Clock(now)).UnixMicro(), 10)
	case "feed":
		g.feed.left = 300
		g.SetBudget(2000)
		g.SetStateStream(&g.feed)
	case "received":
		message = g.feed.received
	case "delivered":
		message = g.feed.delivered
	}
	g.Send(stream, message)
}

func transportPattern(stream netcode.Stream, index int) []byte {
	message := make([]byte, transportSizes[index])
	for i := range message {
		message[i] = byte(i*31 + i>>8 + index + 100*int(stream))
	}
	return message
}

// transportFeed starts each payload with its packet's number, and lists numbers as 4 bytes each.
type transportFeed struct {
	left, allowed       int
	received, delivered []byte
}

func (f *transportFeed) Wanted() int     { return f.left * netcode.MaxDatagramBytes }
func (f *transportFeed) Allow(bytes int) { f.allowed = bytes }

func (f *transportFeed) Fill(packet uint64, room []byte) int {
	if f.left == 0 || f.allowed <= 0 {
		return 0
	}
	f.left, f.allowed = f.left-1, f.allowed-len(room)
	binary.LittleEndian.PutUint32(room, uint32(packet))
	return len(room)
}

func (f *transportFeed) Settle(packet uint64, delivered bool) {
	if delivered {
		f.delivered = binary.LittleEndian.AppendUint32(f.delivered, uint32(packet))
	}
}

func (f *transportFeed) receive(payload []byte, _ time.Time) bool {
	f.received = append(f.received, payload[:4]...)
	return true
}
