package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/battlesync/battlesync/internal/datadir"
)

type backupCommand struct {
	To string `arg:"" optional:"" name:"file" help:"A new file, or a folder to put it in (default: backups in the data directory)."`
	dataFlag
}

func (c *backupCommand) Run(ctx context.Context) error {
	dir, err := c.dataDir()
	if err != nil {
		return err
	}
	if _, err := datadir.Fingerprint(dir); err != nil {
		return err
	}
	path, err := c.backUp(ctx, dir)
	if err == nil {
		fmt.Printf("Backed up to %s\nIt holds the server's keys, so keep it private.\n", path)
	}
	return err
}

func (c *backupCommand) backUp(ctx context.Context, dir string) (path string, err error) {
	if c.To == "" {
		return datadir.BackUp(ctx, dir, datadir.Manual)
	}
	path = c.To
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, datadir.BackupName(datadir.Manual))
	} else if err == nil {
		return "", fmt.Errorf("%s is there already; name a new file, or a folder", path)
	}
	return path, datadir.BackUpTo(ctx, dir, path)
}

type restoreCommand struct {
	From    string `arg:"" optional:"" name:"file" help:"The backup (default: the newest in the data directory)."`
	KeyOnly bool   `help:"Bring back only the server's key, and keep the present database."`
	dataFlag
}

func (c *restoreCommand) Run() error {
	dir, err := c.dataDir()
	if err != nil {
		return err
	}
	if c.From == "" {
		backups := datadir.Backups(dir)
		if len(backups) == 0 {
			return fmt.Errorf("%s has no backups; name the file of one", dir)
		}
		c.From = backups[len(backups)-1]
	}
	setAside, err := datadir.Restore(dir, c.From, c.KeyOnly)
	if err == nil {
		fmt.Println("Restored", c.From)
	}
	if setAside != "" {
		fmt.Println("The files that it replaces are in", setAside)
	}
	return err
}
