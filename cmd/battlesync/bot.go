package main

import (
	"context"
	"os"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/bot"
)

type botCommand struct {
	Join     string `arg:"" name:"join-string" help:"The server's join string. On its own network, the address is enough."`
	Ally     bool   `help:"Fight on your side, not against you."`
	Lobby    string `placeholder:"CODE" help:"Invite code of your lobby (default: the default lobby)."`
	Name     string `default:"Bot" help:"The bot's name."`
	Password string `env:"BATTLESYNC_PASSWORD" help:"The server's password."`
}

func (c *botCommand) Run(ctx context.Context) error {
	return bot.Run(ctx, bot.Config{Join: c.Join, Ally: c.Ally, Out: os.Stdout, Player: client.Options{Name: c.Name, Password: c.Password, Lobby: c.Lobby}})
}
