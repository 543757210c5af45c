package main

import (
	"context"
	"os"
	"time"

	"github.com/battlesync/battlesync/cmd/battlesync/internal/ping"
)

type pingCommand struct {
	Join     string        `arg:"" name:"host:port" help:"The server, or its whole join string."`
	Password string        `env:"BATTLESYNC_PASSWORD" help:"The server's password."`
	Wait     time.Duration `default:"3s" help:"Time to wait for each answer."`
}

func (c *pingCommand) Run(ctx context.Context) error {
	return ping.Run(ctx, os.Stdout, ping.Options{Join: c.Join, Password: c.Password, Wait: c.Wait})
}
