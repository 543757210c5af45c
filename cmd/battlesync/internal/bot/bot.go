// Package bot is an opponent or an ally for a mod author who works alone. It mirrors the author's army, so that
// the game can spawn it, and keeps to the ground that the author's agents have shown. docs/tools.md describes it.
package bot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/plaintext"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	lookEvery = 100 * time.Millisecond
	// answerTimeout bounds a request that waits only for the server.
	answerTimeout = 30 * time.Second
)

// Config says where the bot plays, and on whose side.
type Config struct {
	Join string
	// Player's Mods are ignored.
	Player client.Options
	Ally   bool
	// Out gets a line for each thing that the bot does.
	Out io.Writer
}

type bot struct {
	Config
	player *client.Client
	// triedEncounters and triedBattles are those that the bot has asked to join.
	triedEncounters map[client.EncounterID]bool
	triedBattles    map[client.BattleID]bool
	nextYieldAt     time.Time
}

// Run plays battle after battle until ctx ends, which is no error.
func Run(ctx context.Context, config Config) error {
	config.Player.Mods = client.Mods{Any: true}
	player, err := client.Dial(ctx, config.Join, config.Player)
	if err == nil {
		defer player.Close()
		b := &bot{Config: config, player: player, triedEncounters: map[client.EncounterID]bool{}, triedBattles: map[client.BattleID]bool{}}
		err = b.run(ctx)
	} else if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("the server does not answer; battlesync ping finds out why")
	}
	if ctx.Err() != nil {
		return nil
	}
	return errors.New(plaintext.Escape(err.Error(), "")) // it may quote the server
}

func (b *bot) say(format string, values ...any) {
	_, _ = fmt.Fprintln(b.Out, plaintext.Escape(fmt.Sprintf(format, values...), "")) // it plays on unheard
}

func (b *bot) run(ctx context.Context) error {
	if err := errors.Join(b.showMark(ctx), b.player.Subscribe(ctx, "lobby")); err != nil {
		return err
	}
	role := "opponent"
	if b.Ally {
		role = "ally"
	}
	b.say("Connected as your %s. Start an encounter or a battle, or challenge %s. Ctrl-C ends the bot.", role, b.Player.Name)
	for {
		for _, event := range b.player.Poll() {
			if err := b.hear(ctx, event); err != nil {
				return err
			}
		}
		if err := b.yieldLobby(ctx); err != nil {
			return err
		}
		b.follow(ctx)
		select {
		case <-ctx.Done():
			b.say("Leaving.")
			return ctx.Err()
		case <-time.After(lookEvery):
		}
	}
}

func (b *bot) hear(ctx context.Context, event client.Event) error {
	switch e := event.(type) {
	case client.Challenged:
		b.say("Accepting the challenge of %s.", e.Name)
		b.attend(ctx)(b.player.Accept(ctx, e.By))
	case client.Approached:
		b.say("%s has opened a dialog. The bot does not trade, and waits to be attacked.", e.Name)
	case client.EncounterEnded:
		if e.Reason == wire.ReasonAttacked {
			b.say("Attacked, and taking its seat.")
			b.attend(ctx)(b.player.Rejoin(ctx, e.Battle))
		}
	case client.Summoned:
		b.say("Summoned to a battle, and taking its seat.")
		b.attend(ctx)(b.player.Rejoin(ctx, e.Battle))
	case client.FileOffered:
		b.say("Declining a file from %s.", e.Sender)
		b.player.DeclineFile(e.FileOffer)
	case client.Interrupted:
		b.say("The link has broken. Reconnecting.")
	case client.Reconnected:
		b.say("The link is back.")
		if e.NewGame {
			clear(b.triedEncounters)
			clear(b.triedBattles)
		}
		_ = b.showMark(ctx) // if the link has broken again, this comes again
	case client.Disconnected:
		return fmt.Errorf("disconnected: %w", e.Err)
	}
	return nil
}

// attend returns a function that plays the battle which a request has given, to its end.
func (b *bot) attend(ctx context.Context) func(*client.Battle, error) {
	return func(battle *client.Battle, err error) {
		if err == nil {
			b.triedBattles[battle.ID()] = true
			newCommander(b, battle).play(ctx)
		} else if ctx.Err() == nil {
			b.say("No battle came of that: %v.", err)
		}
	}
}
