package console

import (
	"math"
	"strings"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
)

// mapWarmUp is how long the map takes to come and be shown, beyond a round trip.
const mapWarmUp = 1500 * time.Millisecond

func mapCommands() []command {
	return []command{
		{"publish-map [NUMBER:X,Y...]", "Says where all your parties are on the campaign map, each as NUMBER:X,Y or NUMBER:X,Y:YAW:FLAGS. Those that you leave out are gone.", publishMap},
		{"map", "Lists the parties that the others publish. The first time, it waits a moment for them to come.", showMap},
	}
}

func publishMap(c *call) (record.Fields, error) {
	var parties []client.MapParty
	for _, text := range c.arguments {
		parts := strings.Split(text, ":")
		if len(parts) < 2 || len(parts) > 4 {
			return nil, refuse(reasonBadCommand, "%q is not NUMBER:X,Y or NUMBER:X,Y:YAW:FLAGS, such as 7:120,85.5", text)
		}
		parts = append(parts, "0", "0")
		parties = append(parties, client.MapParty{
			Number: c.count("NUMBER", parts[0], math.MaxInt32), Position: c.position(parts[1]),
			Yaw: c.number("YAW", parts[2], -360, 360) * record.RadiansPerDegree, Flags: uint8(c.count("FLAGS", parts[3], math.MaxUint8)),
		})
	}
	if c.err != nil {
		return nil, c.err
	}
	return record.Of("count", len(parties)), c.player.PublishMap(parties)
}

func showMap(c *call) (record.Fields, error) {
	if !c.watchesMap {
		c.watchesMap = true
		c.player.SampleMap(nil)
		if err := pause(c.ctx, mapWarmUp+c.player.RTT()); err != nil {
			return nil, err
		}
	}
	return record.Of("parties", record.Each(c.player.SampleMap(nil), record.MapParty)), nil
}
