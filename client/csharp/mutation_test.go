package csharp_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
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

func TestCSharpReadsDamagedStancesAsGoDoes(t *testing.T) {
	var reader stance.Reader
	golden := testkit.Vectors(t, "stances.txt", "frame ", 1)
	wireAgree(t, "ReadDamagedStances", wireMutants(slices.Repeat(golden, 20), rand.New(rand.NewPCG(4, 1)), 10), func(frame []byte) string {
		sequence, changes, err := reader.Read(frame)
		if err != nil {
			return wireRefused
		}
		words := fmt.Sprint(sequence)
		for _, c := range changes {
			if c.Part == stance.Hands {
				words += fmt.Sprint("; hands ", c.Agent, c.Began, c.MainHand, c.OffHand)
			} else {
				words += fmt.Sprint("; channel ", c.Agent, c.Part, c.Began, c.Start, c.Index, c.Flags, c.DurationMs, c.Loops)
			}
		}
		return words
	})
}
