package ping

import (
	"context"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode"
)

const (
	linkProbes, fullSizeProbes = 50, 30
	probeInterval              = 20 * time.Millisecond

	// Loss is counted there and back. At half, each way loses about the 35% at which the server starts to cut its rate.
	warnLossPercent, faultLossPercent = 10, 50
	warnRoundTrip                     = 250 * time.Millisecond

	linkAdvice = "Use a cable instead of Wi-Fi, and pause downloads and uploads, at both ends."
	sizeAdvice = "Something on the way, often a VPN or a tunnel, drops large datagrams. Give it an MTU of 1280 or more, or go without it."
)

func (t *trial) measure(ctx context.Context) finding {
	o, err := t.fire(ctx, volley{count: linkProbes, sizeBytes: smallProbeBytes, interval: probeInterval, wait: t.Wait, enough: linkProbes})
	if err != nil {
		return fault.saying("sending failed: %v", err).advising("Check that this machine is still online.")
	}
	return judgeLink(o.roundTrips, linkProbes)
}

func judgeLink(roundTrips []time.Duration, sent int) finding {
	if len(roundTrips) == 0 {
		return fault.saying("all %d probes were lost", sent).advising("The server may just have stopped.", linkAdvice)
	}
	slices.Sort(roundTrips)
	lost, median := sent-len(roundTrips), roundTrips[len(roundTrips)/2]
	f := fine.saying("round trip %.1f ms (%.1f to %.1f), %d of %d probes lost", ms(median), ms(roundTrips[0]), ms(slices.Max(roundTrips)), lost, sent)
	switch lossPercent := 100 * lost / sent; {
	case lossPercent >= faultLossPercent:
		f.grade, f.advice = fault, []string{"That is too much loss to play.", linkAdvice}
	case lossPercent >= warnLossPercent:
		f.grade, f.advice = warning, []string{"With that much loss, others will move in jerks.", linkAdvice}
	case median >= warnRoundTrip:
		f.grade, f.advice = warning, []string{"With that round trip, blows will land late.", linkAdvice}
	}
	return f
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func (t *trial) sendFullSize(ctx context.Context) finding {
	o, err := t.fire(ctx, volley{count: fullSizeProbes, sizeBytes: netcode.MaxDatagramBytes, interval: probeInterval, wait: t.Wait, enough: 1})
	switch {
	case err != nil:
		return fault.saying("full-size datagrams (%d bytes) cannot be sent: %v", netcode.MaxDatagramBytes, err).advising(sizeAdvice)
	case len(o.roundTrips) == 0:
		return fault.saying("small datagrams reach the server, but full-size ones (%d bytes) do not", netcode.MaxDatagramBytes).advising(sizeAdvice)
	}
	return fine.saying("full-size datagrams (%d bytes) reach the server", netcode.MaxDatagramBytes)
}
