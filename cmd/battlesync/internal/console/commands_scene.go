package console

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/script"
	"github.com/battlesync/battlesync/netcode/wire"
)

func sceneCommands() []command {
	return []command{
		{"places [LOCATION]", "Lists the places of the lobby's world, or of one location, with their visitors.", places},
		{"visit LOCATION PLACE", "Goes to a place, such as Sargot Arena. Follow it with enter.", func(c *call) (record.Fields, error) {
			return c.seek(func(ctx context.Context) (*client.Battle, error) {
				return c.player.Visit(ctx, c.argument(0), c.argument(1))
			})
		}},
		{"join-battle BATTLE|PLAYER SIDE", "Joins the attackers or the defenders of a battle under way, given its number or the name of a player in it.", func(c *call) (record.Fields, error) {
			side, id := c.side(c.argument(1)), c.battleNamed(c.argument(0))
			return c.seek(func(ctx context.Context) (*client.Battle, error) { return c.player.Join(ctx, id, side) })
		}},
		{"spectate BATTLE|PLAYER [NODE...]", "Watches a battle or a place, given its number or the name of a player in it. With nodes such as scene/damage, it subscribes to those alone.", spectate},
		{"focus AGENT|X,Y", "Has the agents around an agent or a position shown best.", needsScene(focus)},
		{"scene", "Shows the scene that you are in: its phase, host, members and parties.", needsScene(func(_ *call, s *scene) (record.Fields, error) {
			return slices.Concat(record.Seat(s.Battle), record.Stage(s.Stage())).
				With("members", record.Each(s.Members(), record.Member), "parties", record.Each(s.Parties(), record.Party)), nil
		})},
		{"leave", "Leaves the battle or the place, which withdraws your troops.", needsScene(leaveScene)},
		{"result [KEY]", "Shows the result of your last battle, or fetches that of any in which you have fought. scene_opened gives the key.", func(c *call) (record.Fields, error) {
			if len(c.arguments) > 0 {
				result, err := c.player.Result(c.ctx, c.argument(0))
				return record.Result(result), err
			}
			if result := c.recall().result; result != nil {
				return record.Result(*result), nil
			}
			return nil, refuse(reasonNoResult, "no battle of yours has ended yet")
		}},
		{"data", "Shows the battle data. With --older-commands there is none, only command_received events.", needsScene(showData)},
		{"set-data CATEGORY KEY=VALUE...", "Sets pairs of the battle data. Only the host may.", needsScene(func(c *call, s *scene) (record.Fields, error) {
			if len(c.pairs) == 0 {
				c.malformed("KEY=VALUE is missing")
			}
			return c.then(func() error { return s.SetData(c.ctx, c.argument(0), c.pairs) })
		})},
		{"remove-data CATEGORY [KEY...]", "Removes keys of the battle data, or a whole category. Only the host may.", needsScene(func(c *call, s *scene) (record.Fields, error) {
			return nil, s.RemoveData(c.ctx, c.argument(0), c.arguments[1:]...)
		})},
	}
}

func rawCommand(name string) command {
	usage := map[string]string{
		"SETBATTLEDATA":    " CATEGORY KEY=VALUE" + script.TabMark + "KEY=VALUE...",
		"REMOVEBATTLEDATA": " CATEGORY [KEY...]",
		"SETSCRIPTTAGS":    " game/KEY=VALUE" + script.TabMark + "game/KEY=VALUE...",
		"REMOVESCRIPTTAGS": " game/KEY...",
		"DISABLEUNITS":     " TROOP...",
		"ENABLEUNITS":      " TROOP...",
		"ADDSTARTRECT":     " TEAM LEFT TOP RIGHT BOTTOM",
		"REMOVESTARTRECT":  " TEAM",
	}[name]
	help := "Changes the battle data. The line goes to the server as it is, with no quoting and no comment. " +
		"Pairs are parted by tabs. " + script.TabMark + " stands for one, and the Tab key types that."
	return command{name + usage, help, needsScene(func(c *call, s *scene) (record.Fields, error) { return nil, s.Command(c.ctx, c.line.Raw) })}
}

func places(c *call) (record.Fields, error) {
	list, err := c.player.Places(c.ctx)
	if len(c.arguments) > 0 {
		list = slices.DeleteFunc(list, func(p client.PlaceInfo) bool { return !strings.EqualFold(p.Location, c.argument(0)) })
	}
	return record.Of("places", record.Each(list, record.Place)), err
}

func (c *call) battleNamed(text string) client.BattleID {
	if isNumber(text) {
		return idOf[client.BattleID](c, "the battle", text, 0)
	}
	_, err := c.roster.list(c.ctx, func([]client.Player) bool { return false }) // the player may have only just gone in
	c.fail(err)
	player, err := c.roster.find(c.ctx, text)
	c.fail(err)
	if player.Battle == 0 {
		c.fail(refuse(wire.ReasonNoSuchBattle, "%s is in no battle or place", text))
	}
	return player.Battle
}

func spectate(c *call) (record.Fields, error) {
	id, nodes := c.battleNamed(c.argument(0)), c.arguments[1:]
	if c.err != nil {
		return nil, c.err
	}
	battle, err := c.player.Spectate(c.ctx, id, nodes...)
	if err != nil {
		return nil, err
	}
	var ignored wire.Topics
	if len(nodes) > 0 {
		ignored = wire.AllTopics
	}
	for _, node := range nodes {
		ignored &^= wire.TopicsAt(node)
	}
	return c.open(battle, ignored), nil
}

func focus(c *call, s *scene) (record.Fields, error) {
	if isNumber(c.argument(0)) {
		agent := c.agent(s, c.argument(0))
		return c.then(func() error { return s.FocusOn(agent.Index) })
	}
	camera := c.position(c.argument(0))
	return c.then(func() error { return s.FocusAt(camera) })
}

func leaveScene(c *call, s *scene) (record.Fields, error) {
	err := s.Leave(c.ctx)
	select {
	case <-s.done:
	case <-c.ctx.Done():
	}
	return nil, err
}

func showData(_ *call, s *scene) (record.Fields, error) {
	data := s.Data()
	var rows []record.Fields
	for _, category := range slices.Sorted(maps.Keys(data)) {
		for _, pair := range record.Pairs(data[category]) {
			rows = append(rows, record.Of("category", category, "key", pair.Key, "value", pair.Value))
		}
	}
	return record.Of("data", rows), nil
}
