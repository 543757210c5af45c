package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/prompt"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/script"
	"github.com/battlesync/battlesync/server"
)

type consoleCommand struct {
	Join          string   `arg:"" name:"host:port" help:"The server, or its whole join string."`
	Name          string   `default:"Console" help:"Your name."`
	Password      string   `env:"BATTLESYNC_PASSWORD" help:"The server's password."`
	Lobby         string   `placeholder:"CODE" help:"Invite code of the lobby to start in."`
	Claim         string   `help:"Your claim to that lobby, from the claim command. It needs the same secret."`
	Secret        string   `env:"BATTLESYNC_SECRET" help:"Any text that makes you the same player on each run (default: a new player)."`
	State         string   `placeholder:"FILE" help:"Keep the secret, the claims and the session in this file between runs."`
	Script        string   `placeholder:"FILE" help:"Read the commands from a file, not from standard input."`
	JSON          bool     `name:"json" help:"Print each event, answer and refusal as a line of JSON."`
	FailFast      bool     `help:"End a script at the first command that fails."`
	GameVersion   string   `placeholder:"VERSION" help:"The game version to declare. Without it or --module, the console fits any lobby."`
	Module        []string `sep:"none" placeholder:"ID:VERSION" help:"A module to declare. Repeat it, in the order of loading. Add :optional to one that does not matter."`
	OlderCommands bool     `help:"Be a client without the battle-data capability, which gets the older commands."`
}

func (c *consoleCommand) Run(ctx context.Context) (err error) {
	signal.Ignore(syscall.SIGPIPE) // say goodbye also when the output's reader has gone
	mods, err := console.ParseMods(c.GameVersion, c.Module)
	if err != nil {
		return err
	}
	player := console.New(console.Config{
		Join: c.Join, StateFile: c.State, JSON: c.JSON, FailFast: c.FailFast, ReadWorld: server.ReadWorld,
		Player: client.Options{Name: c.Name, Password: c.Password, Lobby: c.Lobby, Claim: c.Claim, Secret: c.Secret, Mods: mods, OlderCommands: c.OlderCommands},
	})
	streams := console.Streams{Lines: script.NewReader(os.Stdin), Out: os.Stdout, Err: os.Stderr}
	if c.Script != "" {
		file, err := os.Open(c.Script)
		if err != nil {
			return fmt.Errorf("cannot read the script: %w", err)
		}
		defer func() { _ = file.Close() }() // it was only read
		streams.Lines = script.NewReader(file)
	} else if prompt.Available(os.Stdin, os.Stdout) {
		streams.Interactive = true
		// A terminal that cannot edit a line can still send one.
		if terminal, openErr := prompt.Open(os.Stdin, os.Stdout, player.Following); openErr == nil {
			defer func() { err = errors.Join(err, terminal.Close()) }()
			streams.Lines, streams.Out, streams.Err = terminal, terminal, terminal
		}
	}
	return player.Run(ctx, streams)
}
