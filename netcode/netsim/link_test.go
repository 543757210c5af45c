package netsim

import (
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// cross sends 1,000 datagrams of 100 bytes on the wire, one a millisecond, and returns their numbers and delays as they arrive.
func cross(t *testing.T, link Link, seed uint64) (numbers []int, delays []time.Duration) {
	synctest.Test(t, func(*testing.T) {
		var network Network
		to := netip.MustParseAddrPort("192.0.2.1:1")
		receiver, sender := network.Listen(to), Shape(network.Listen(netip.MustParseAddrPort("192.0.2.2:1")), link, seed)
		start := time.Now()
		go func() {
			for i := range 1000 {
				_, _ = sender.WriteToUDPAddrPort(append([]byte{byte(i), byte(i >> 8)}, make([]byte, 70)...), to)
				time.Sleep(time.Millisecond)
			}
			time.Sleep(time.Second)
			_, _ = sender.Close(), receiver.Close()
		}()
		for buffer := make([]byte, 100); ; {
			if _, _, err := receiver.ReadFromUDPAddrPort(buffer); err != nil {
				return
			}
			number := int(buffer[0]) | int(buffer[1])<<8
			numbers, delays = append(numbers, number), append(delays, time.Since(start)-time.Duration(number)*time.Millisecond)
		}
	})
	return numbers, delays
}

func TestWhatArrives(t *testing.T) {
	for name, c := range map[string]struct {
		link      Link
		low, high int
	}{
		"perfect":     {Link{}, 1000, 1000},
		"loss":        {Link{Loss: 0.2}, 760, 840},
		"duplication": {Link{Duplication: 0.1}, 1070, 1130},
		"small MTU":   {Link{MTU: 71}, 0, 0},
		"half rate":   {Link{RateKbps: 400, Queue: 100 * time.Millisecond}, 545, 555},
	} {
		if numbers, _ := cross(t, c.link, 1); len(numbers) < c.low || len(numbers) > c.high {
			t.Errorf("%s: %d arrived, want %d to %d", name, len(numbers), c.low, c.high)
		}
	}
}

func TestJitterDelaysReordersAndRepeatsWithItsSeed(t *testing.T) {
	link := Link{Delay: 50 * time.Millisecond, Jitter: 10 * time.Millisecond}
	numbers, delays := cross(t, link, 1)
	if slices.Min(delays) < link.Delay || slices.Max(delays) > link.Delay+link.Jitter || slices.IsSorted(numbers) {
		t.Errorf("delays of %v to %v; in order: %v", slices.Min(delays), slices.Max(delays), slices.IsSorted(numbers))
	}
	again, _ := cross(t, link, 1)
	other, _ := cross(t, link, 2)
	if !slices.Equal(numbers, again) || slices.Equal(numbers, other) {
		t.Error("the order does not follow from the seed")
	}
}

func TestLinksThatShareABottleneckShareItsRateAndQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network Network
		link := Link{Shared: &Bottleneck{RateKbps: 800, Queue: 100 * time.Millisecond}}
		to := netip.MustParseAddrPort("192.0.2.1:1")
		receiver := network.Listen(to)
		first, second := Shape(network.Listen(netip.MustParseAddrPort("192.0.2.2:1")), link, 1), Shape(network.Listen(netip.MustParseAddrPort("192.0.2.3:1")), link, 2)
		go func() {
			// Either alone would just fit.
			for range 1000 {
				_, _ = first.WriteToUDPAddrPort(make([]byte, 72), to)
				_, _ = second.WriteToUDPAddrPort(make([]byte, 72), to)
				time.Sleep(time.Millisecond)
			}
			time.Sleep(time.Second)
			_, _, _ = first.Close(), second.Close(), receiver.Close()
		}()
		arrived := 0
		for buffer := make([]byte, 100); ; arrived++ {
			if _, _, err := receiver.ReadFromUDPAddrPort(buffer); err != nil {
				break
			}
		}
		if arrived < 1095 || arrived > 1105 {
			t.Errorf("%d arrived, want the 1,000 of one second and the 100 of the queue", arrived)
		}
	})
}
