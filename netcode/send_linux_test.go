//go:build !portable

package netcode

import (
	"bytes"
	"net"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
)

func TestAConvoyBringsEachAddressItsDatagramsWhole(t *testing.T) {
	listen := func() *net.UDPConn {
		socket, err := ListenUDP("127.0.0.1:0")
		testkit.Must(t, err)
		t.Cleanup(func() { _ = socket.Close() })
		return socket.(*net.UDPConn)
	}
	for _, noGSO := range []bool{false, true} {
		e, receivers := &Endpoint{batch: accelerate(listen())}, []*net.UDPConn{listen(), listen()}
		t.Cleanup(e.batch.close)
		e.batch.(*linuxSocket).noGSO.Store(noGSO)
		var convoy Convoy
		var want [2][][]byte
		for i := range 2 * convoyTrains {
			datagram, to := bytes.Repeat([]byte{byte(i)}, []int{1200, 1200, 300, 40, 700}[i%5]), i/7%2
			want[to] = append(want[to], datagram)
			convoy.add(e, datagram, route{peer: receivers[to].LocalAddr().(*net.UDPAddr).AddrPort()})
		}
		convoy.Send()
		buffer := make([]byte, 2*MaxDatagramBytes)
		for to, receiver := range receivers {
			testkit.Must(t, receiver.SetReadDeadline(time.Now().Add(time.Minute)))
			for i, datagram := range want[to] {
				if size, err := receiver.Read(buffer); err != nil || !bytes.Equal(buffer[:size], datagram) {
					t.Fatalf("without GSO: %v; datagram %d to receiver %d has %d bytes; %v", noGSO, i, to, size, err)
				}
			}
		}
	}
}
