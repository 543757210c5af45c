package wire

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

// FuzzDecode checks that whatever is accepted can be sent on unchanged, and that nothing outlasts a message in its codec.
func FuzzDecode(f *testing.F) {
	for _, kind := range []string{"both ", "read ", "skip ", "refuse "} {
		for _, data := range testkit.Vectors(f, "messages.txt", kind, 2) {
			f.Add(data)
		}
	}
	// The dearest input is a list of one-byte items that each stand for a whole record.
	f.Add(slices.Concat([]byte{0x93, 33, 0, 0xdc, 4, 0}, bytes.Repeat([]byte{0x90}, 1024)))
	const bytesPerByte, spareBytes = 200, 4 << 10
	f.Fuzz(func(t *testing.T, data []byte) {
		var codec Codec
		var message Message
		var err error
		testkit.Frugal(t, bytesPerByte*len(data)+spareBytes, func() { message, err = codec.Decode(data) })
		if next, err := codec.Decode([]byte("\x93\x0d\x07\xa3Ira")); err != nil || !reflect.DeepEqual(next, &Challenged{By: 7, Name: "Ira"}) {
			t.Fatalf("the next message gave %+v and %v", next, err)
		}
		if err != nil {
			if message != nil {
				t.Fatalf("got %+v beside %v", message, err)
			}
			return
		}
		sent, err := Marshal(message)
		testkit.Must(t, err)
		for _, field := range reflect.ValueOf(message).Elem().Fields() {
			if field.Kind() == reflect.Pointer && !field.IsNil() && field.Elem().IsZero() {
				field.SetZero() // an optional record of zeros is written as an absent one
			}
		}
		again, err := codec.Decode(sent)
		if err != nil || !reflect.DeepEqual(again, message) {
			t.Fatalf("%+v was sent on as %+v (%v)", message, again, err)
		}
		if _, err := codec.Decode(data[:len(data)-1]); err == nil || errors.Is(err, ErrUnknownType) {
			t.Fatal("it is also accepted when cut short")
		}
	})
}

// FuzzUnpack checks that a batch's events come out the same when they are packed again.
func FuzzUnpack(f *testing.F) {
	batch, _ := new(Packer).Next(randomEvents(rand.New(rand.NewPCG(1, 1)), 9))
	for _, bits := range slices.Concat(testkit.Vectors(f, "batches.txt", "batch ", 1), testkit.Vectors(f, "batches.txt", "refuse ", 2), [][]byte{batch.(*Batch).Bits}) {
		f.Add(bits)
	}
	var packer Packer
	f.Fuzz(func(t *testing.T, bits []byte) {
		var events, again []Message
		testkit.Frugal(t, 2*len(bits)+16<<10, func() { events, _ = (&Batch{bits}).Unpack() })
		if len(events) > min(len(bits)*8/7, maxBatchEvents) {
			t.Fatalf("%d events in %d bytes", len(events), len(bits))
		}
		for rest := events; len(rest) > 0; {
			var next Message
			next, rest = packer.Next(rest)
			if batch, isBatch := next.(*Batch); isBatch {
				some, err := batch.Unpack()
				testkit.Must(t, err)
				again = append(again, some...)
			} else {
				again = append(again, next)
			}
		}
		if !reflect.DeepEqual(again, events) {
			t.Fatal("the events differ when packed again")
		}
	})
}
