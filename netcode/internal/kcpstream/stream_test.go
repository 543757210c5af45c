package kcpstream

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/xtaci/kcp-go/v5"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

func pass(from, to *Stream) {
	from.Advance(time.Now(), 1<<20, 0)
	for s := from.TakeSegment(); s != nil; s = from.TakeSegment() {
		from.DropAcksIn(s)
		to.Input(s.Bytes())
		from.settle(s, true)
	}
	if acks := from.TakeAcks(); len(acks) > 0 {
		to.Input(acks)
	}
}

func TestAWindowThatOpensAgainIsTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a, b Stream
		a.Init(envelope.FrameEvents)
		b.Init(envelope.FrameEvents)
		b.Limit(4096)
		sent, got := 3*b.window, 0
		a.Write(nil) // so that the sender learns the window
		pass(&a, &b)
		time.Sleep(12 * time.Millisecond)
		pass(&b, &a)
		for range sent - 1 {
			a.Write(make([]byte, 1100))
		}
		for tick := range 20 { // well short of the sender's first probe
			for tick >= 5 {
				if message, _ := b.Read(); message == nil {
					break
				}
				got++
			}
			pass(&a, &b)
			pass(&b, &a)
			time.Sleep(12 * time.Millisecond)
		}
		if got != sent {
			t.Errorf("%d of %d messages came", got, sent)
		}
	})
}

// FuzzStream cuts any bytes into KCP segments, which come early, late and twice. The messages must be those of the whole.
func FuzzStream(f *testing.F) {
	const limitBytes = 300
	f.Add([]byte("\x05hello\x00\x03abc\x80\x00\x81\x01short"), []byte{3, 1}, []byte{2, 2, 200, 1})
	f.Add(slices.Concat([]byte{0xac, 2}, make([]byte, limitBytes), []byte{0xad, 2}), []byte{100}, []byte{1})
	f.Add(bytes.Repeat([]byte{0x80}, 12), []byte{0}, []byte{9, 8, 7})
	f.Fuzz(func(t *testing.T, whole, cuts, order []byte) {
		var want, got []string
		var wantErr, gotErr error
		for rest := whole; wantErr == nil; {
			size, prefixBytes := binary.Uvarint(rest)
			if prefixBytes < 0 || size > limitBytes {
				wantErr = ErrProtocol
			} else if end := prefixBytes + int(size); prefixBytes > 0 && end <= len(rest) {
				want, rest = append(want, string(rest[prefixBytes:end])), rest[end:]
			} else {
				break
			}
		}
		var segments [][]byte
		for cuts = append(slices.Clip(cuts), 255); len(whole) > 0; { // the fuzzer's arguments may share memory
			size := min(1+int(cuts[len(segments)%len(cuts)]), len(whole))
			header := [HeaderBytes]byte{envelope.FrameEvents, kcpCommandAt: kcp.IKCP_CMD_PUSH}
			binary.LittleEndian.PutUint32(header[kcpSequenceAt:], uint32(len(segments)))
			binary.LittleEndian.PutUint32(header[LengthAt:], uint32(size))
			segments, whole = append(segments, append(header[:], whole[:size]...)), whole[size:]
		}
		var arrivals [][]byte
		for _, i := range order {
			if int(i) < len(segments) {
				arrivals = append(arrivals, segments[i])
			}
		}
		var s Stream
		s.Init(envelope.FrameEvents)
		s.Limit(limitBytes)
		for _, segment := range append(arrivals, segments...) {
			if !s.Input(segment) {
				t.Fatalf("%x was refused", segment)
			}
			for gotErr == nil {
				var message []byte
				message, gotErr = s.Read()
				if message == nil {
					break
				}
				got = append(got, string(message))
			}
		}
		if !slices.Equal(got, want) || !errors.Is(gotErr, wantErr) {
			t.Fatalf("got %q and %v, want %q and %v", got, gotErr, want, wantErr)
		}
	})
}
