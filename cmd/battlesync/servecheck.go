package main

import (
	"cmp"
	"fmt"
	"net"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/server"
)

// check finds what is wrong with the settings, without opening a socket or the data directory.
func (c *serveCommand) check() error {
	config := server.Config{
		Grace: c.Grace, LoadLimit: c.LoadLimit, BudgetKbps: cmp.Or(c.BudgetKbps, server.NoBudget), UploadKbps: c.UploadKbps,
		TickRateHz: c.TickRate, MaxPlayers: c.MaxPlayers, Timeout: c.Timeout, Rules: new(battle.Rules(c.Rules)),
		DialogTimeout: c.DialogTimeout, EncounterTimeout: c.EncounterTimeout,
	}
	if err := config.Check(); err != nil {
		return err
	}
	if _, err := net.ResolveUDPAddr("udp", c.Listen); err != nil {
		return fmt.Errorf("--listen must be HOST:PORT or :PORT: %w", err)
	}
	_, err := server.ReadWorld(c.World)
	return err
}
