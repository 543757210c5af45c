//go:build !portable

package udp

import (
	"bytes"
	"net"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

func TestASendBatchBringsEachAddressItsDatagramsWhole(t *testing.T) {
	open := func() *net.UDPConn {
		socket, err := Listen("127.0.0.1:0")
		testkit.Must(t, err)
		t.Cleanup(func() { _ = socket.Close() })
		return socket
	}
	for _, noGSO := range []bool{false, true} {
		w, receivers := &Writer{Port: accelerate(open())}, []*net.UDPConn{open(), open()}
		t.Cleanup(w.Port.Close)
		w.Port.(*linuxPort).noGSO.Store(noGSO)
		var batch SendBatch
		var want [2][][]byte
		for i := range 2 * maxGSOBatches {
			datagram, to := bytes.Repeat([]byte{byte(i)}, []int{1200, 1200, 300, 40, 700}[i%5]), i/7%2
			want[to] = append(want[to], datagram)
			batch.Add(w, datagram, Peer{address: receivers[to].LocalAddr().(*net.UDPAddr).AddrPort()})
		}
		batch.Send()
		buffer := make([]byte, 2*envelope.MaxDatagramBytes)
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
