package main

import (
	"os"

	"github.com/battlesync/battlesync/server"
)

type worldCommand struct{}

func (worldCommand) Run() error {
	_, err := os.Stdout.Write(server.DefaultWorld())
	return err
}
