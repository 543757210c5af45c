package netcode

import (
	"errors"
	"testing"

	"github.com/xtaci/kcp-go/v5"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/kcpstream"
)

func TestAPeerThatLetsKCPSplitAMessageIsReportedOnce(t *testing.T) {
	var conn Conn
	conn.streams[Events].Init(envelope.FrameEvents)
	stock := kcp.NewKCP(uint32(envelope.FrameEvents), func(segments []byte, size int) { conn.receiveFrame(envelope.FrameEvents, segments[:size], nil) })
	stock.SetMtu(kcpstream.MaxPieceBytes + kcpstream.HeaderBytes)
	stock.NoDelay(1, 10, 2, 1)
	stock.Send(make([]byte, 3000))
	if conn.TakeFault() != nil {
		t.Fatal("a fault before any input")
	}
	stock.Update()
	if first, second := conn.TakeFault(), conn.TakeFault(); !errors.Is(first, ErrFragmented) || second != nil {
		t.Errorf("got %v, and then %v", first, second)
	}
}
