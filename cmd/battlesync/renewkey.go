package main

import (
	"fmt"

	"github.com/battlesync/battlesync/internal/datadir"
)

type renewKeyCommand struct {
	Server bool `help:"Replace the server's own key instead, while it is stopped. Join strings, player IDs, claims and guild keys then stop working."`
	dataFlag
}

func (c *renewKeyCommand) Run() error {
	dir, err := c.dataDir()
	if err != nil {
		return err
	}
	if c.Server {
		return renewServerKey(dir)
	}
	fingerprint, err := datadir.Fingerprint(dir)
	if err != nil {
		return err
	}
	key, err := datadir.RenewAdmissionKey(dir)
	if err == nil {
		fmt.Printf("The join string now ends in #%s-%s\nA running server takes it up within 2 s. Players who are connected stay.\n", fingerprint, key)
	}
	return err
}

func renewServerKey(dir string) error {
	setAside, err := datadir.RenewServerKey(dir)
	if err == nil {
		fmt.Println("The server has a new key, and prints its new join string when it starts.")
	}
	if setAside != "" {
		fmt.Println("The old key is in", setAside)
	}
	return err
}
