package csharp_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
)

func TestCSharpReadsDamagedFramesAsGoDoes(t *testing.T) {
	var reader motion.FrameReader
	var tracks [64]motion.Track
	golden := testkit.Vectors(t, "movement.txt", "frame ", 1)
	wireAgree(t, "ReadDamagedFrames", wireMutants(slices.Repeat(golden, 20), rand.New(rand.NewPCG(3, 1)), 10), func(frame []byte) string {
		header, updates, err := reader.Read(frame)
		if err != nil {
			return wireRefused
		}
		words := fmt.Sprint(header.Tick, header.RestingThrough, header.LagTicks)
		for _, u := range updates {
			switch s, ok := u.Apply(&tracks[int(u.Agent)%len(tracks)]); {
			case !ok:
				words += "; no baseline"
			case s == nil:
				words += fmt.Sprint("; ", u.Agent)
			default:
				words += fmt.Sprint("; ", u.Agent, s.Tick, s.Position, s.Velocity, s.Yaw, s.YawRate, s.Pitch, s.MoveYaw, s.Input, s.Flags, s.Epoch)
			}
		}
		return words
	})
}
