package relay

import (
	"encoding/binary"
	"net"
	"net/netip"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/rendezvous"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

// BenchmarkForwarding has 64 players and their server exchange full datagrams on loopback. It counts only the relay's own thread.
func BenchmarkForwarding(b *testing.B) {
	listen := func() (netcode.Socket, netip.AddrPort) {
		socket, err := netcode.ListenUDP("127.0.0.1:0")
		testkit.Must(b, err)
		b.Cleanup(func() { _ = socket.Close() })
		return socket, socket.LocalAddr().(*net.UDPAddr).AddrPort()
	}
	quotas := DefaultQuotas()
	quotas.ServerKbps = 1e8
	socket, relayAt := listen()
	r, err := New(socket, Config{Key: newKey(b), Quotas: quotas})
	testkit.Must(b, err)
	serverSocket, serverAt := listen()
	s, players := &server{}, map[uint32]netcode.Socket{}
	r.register(s, udp.PeerAt(serverAt), rendezvous.Nonce{}, time.Now())
	for range 64 {
		socket, at := listen()
		players[r.seat(udp.PeerAt(at), s, time.Now()).channel] = socket
	}
	used := make(chan time.Duration)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var before, after unix.Timespec
		_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &before)
		r.writer.Port.Forward(r.take, r.batch.Send)
		_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &after)
		used <- time.Duration(after.Nano() - before.Nano())
	}()
	datagram := make([]byte, envelope.MaxDatagramBytes)
	for b.Loop() {
		datagram[0] = envelope.TypeRelayed
		for channel := range players {
			binary.LittleEndian.PutUint32(datagram[1:], channel)
			_, _ = serverSocket.WriteToUDPAddrPort(datagram, relayAt)
		}
		datagram[0] = envelope.TypeSealed
		for _, socket := range players {
			_, _ = socket.WriteToUDPAddrPort(datagram[:envelope.MaxOwnBytes], relayAt)
		}
		for _, socket := range players {
			_, _, _ = socket.ReadFromUDPAddrPort(datagram)
			_, _, _ = serverSocket.ReadFromUDPAddrPort(datagram)
		}
	}
	r.writer.Port.Close()
	cpu, counts := <-used, r.Counts()
	b.ReportMetric(float64(counts.ForwardedDatagrams)/cpu.Seconds(), "datagrams/core-s")
	b.ReportMetric(float64(counts.ForwardedBytes)*8/1e6/cpu.Seconds(), "Mbit/core-s")
}
