package bitio

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/battlesync/battlesync/internal/testkit"
)

func TestCodesSurviveWritingAndCopying(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Uint32(), 1, 40).Draw(t, "values")
		orders := rapid.SliceOfN(rapid.Uint8Max(MaxOrder), 40, 40).Draw(t, "orders")
		size := len(values)*MaxCodeBytes + 1 + SpareBytes
		first, second := Writer{Buffer: make([]byte, size)}, Writer{Buffer: make([]byte, size)}
		first.Codes(values, orders)
		second.Write(5, 3)
		second.Copy(first.Buffer, uint(first.Bits()))
		r, got := Reader{Data: second.Buffer, Position: 3}, make([]uint32, len(values))
		r.Codes(got, orders)
		if !slices.Equal(got, values) || r.Overlong || int(r.Position) != second.Bits() {
			t.Fatalf("got %v", got)
		}
	})
}

func TestCodeLengths(t *testing.T) {
	for _, c := range [][3]int{{0, 0, 1}, {3, 0, 4}, {4, 0, 7}, {3, 2, 3}, {15, 2, 6}, {16, 2, 9}, {1<<32 - 1, 0, 65}} {
		w := Writer{Buffer: make([]byte, 32)}
		w.Code(uint32(c[0]), uint8(c[1]))
		if w.Bits() != c[2] {
			t.Errorf("%d of order %d takes %d bits, want %d", c[0], c[1], w.Bits(), c[2])
		}
	}
}
