package netcode_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

func TestCountedLossIsWhatTheLinkLost(t *testing.T) {
	for _, loss := range []float64{0, 0.05, 0.2} {
		t.Run(fmt.Sprint(loss), func(t *testing.T) {
			connected(t, netsim.Link{Delay: 100 * time.Millisecond, Loss: loss}, func(p *pair) {
				// Packets are so far apart that a lost ack is made good only after the verdict.
				for range 4000 {
					p.client.Send(netcode.Events, []byte("up"))
					p.server.Send(netcode.Events, []byte("down"))
					p.run(150 * time.Millisecond)
				}
				for _, e := range []end{p.client, p.server} {
					traffic := e.Traffic()
					if got := 1 - float64(traffic.Delivered)/float64(traffic.Packets); math.Abs(got-loss) > 0.015 {
						p.Errorf("%+v is a loss of %.3f", traffic, got)
					}
				}
			})
		})
	}
}
