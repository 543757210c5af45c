package console

import (
	"context"
	"strings"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/netcode/wire"
)

func newsCommands() []command {
	const nodes = "lobby/players, lobby/encounters, lobby/battles, lobby/places, lobby/items or guilds/NAME; " +
		"in a scene, scene/movement, scene/actions, scene/damage or scene/data; or a node above or below those."
	return []command{
		{"subscribe NODE", "Asks for the present state and the news of " + nodes, subscribe},
		{"unsubscribe NODE", "Stops the news of a node and all below it.", unsubscribe},
		{"entries [NODE]", "Lists the leaves that you subscribe to, at or below a node. entries scene lists those of the scene.", entries},
		{"send CHANNEL BYTES [to=all|host|PLAYER] [scope=lobby|scene] [unreliable=true] [agents=N,N...] [tag=N]",
			"Sends a mod message: in the scene if you are in one, and else in the lobby. Each receiver gets the agents as its own indices. " +
				"If it does not arrive, an undelivered event says so, and bears its tag.", send},
	}
}

func isSceneNode(node string) bool { return wire.Within(wire.CleanPath(node), "scene") }

func subscribe(c *call) (record.Fields, error) {
	return changeSubscription(c, (*client.Client).Subscribe, func(s *scene, node string) (err error) {
		if err = s.Subscribe(c.ctx, node); err == nil {
			s.ignored &^= wire.TopicsAt(node)
		}
		return err
	})
}

func unsubscribe(c *call) (record.Fields, error) {
	return changeSubscription(c, (*client.Client).Unsubscribe, func(s *scene, node string) (err error) {
		if err = s.Unsubscribe(c.ctx, node); err == nil {
			s.ignored |= wire.TopicsAt(node)
		}
		return err
	})
}

func changeSubscription(c *call, ofLobby func(*client.Client, context.Context, string) error, ofScene func(*scene, string) error) (record.Fields, error) {
	node := c.argument(0)
	if !isSceneNode(node) {
		return nil, ofLobby(c.player, c.ctx, node)
	}
	return needsScene(func(_ *call, s *scene) (record.Fields, error) { return nil, ofScene(s, node) })(c)
}

func entries(c *call) (record.Fields, error) {
	node := c.argument(0)
	if !isSceneNode(node) {
		return record.Of("entries", record.Each(c.player.Entries(node), record.Entry)), nil
	}
	return needsScene(func(_ *call, s *scene) (record.Fields, error) {
		var leaves []client.Entry
		for _, leaf := range wire.SceneNodes {
			if wire.TopicsAt(leaf)&wire.TopicsAt(node)&^s.ignored != 0 {
				leaves = append(leaves, client.Entry{Path: leaf})
			}
		}
		return record.Of("entries", record.Each(leaves, record.Entry)), nil
	})(c)
}

func send(c *call) (record.Fields, error) {
	message := client.Message{Channel: c.argument(0), Payload: c.bytes(c.argument(1)), Unreliable: c.flag("unreliable")}
	message.Tag = idOf[uint32](c, "tag=", c.option("tag", ""), 0)
	for index := range strings.FieldsFuncSeq(c.option("agents", ""), func(r rune) bool { return r == ',' }) {
		message.Agents = append(message.Agents, idOf[client.Index](c, "an agent", index, 0))
	}
	switch to := c.option("to", "all"); strings.ToLower(to) {
	case "all":
	case "host":
		message.To = client.ToHost
	default:
		message.To, message.Player = client.ToPlayer, c.playerNamed(to)
	}
	scope := inLobby
	if c.recall().scene != nil || len(message.Agents) > 0 {
		scope = inScene
	}
	scope = oneOf(c, "scope=", c.option("scope", scope), map[string]string{inLobby: inLobby, inScene: inScene})
	if scope == inLobby && len(message.Agents) > 0 {
		c.malformed("only a message in a scene can name agents")
	}
	switch {
	case c.err != nil:
		return nil, c.err
	case scope == inLobby:
		return record.Of("scope", scope), c.player.Send(message)
	}
	return needsScene(func(_ *call, s *scene) (record.Fields, error) { return record.Of("scope", scope), s.Send(message) })(c)
}
