package main

import (
	"os"

	"github.com/battlesync/battlesync/internal/store/export"
)

type resultsCommand struct {
	dataFlag
	JSON bool `name:"json" xor:"format" help:"Print one JSON array."`
	CSV  bool `name:"csv" xor:"format" help:"Print CSV for a spreadsheet."`
}

func (c *resultsCommand) Run() error {
	dir, err := c.dataDir()
	switch {
	case err != nil:
		return err
	case c.JSON:
		return export.JSON(os.Stdout, dir)
	case c.CSV:
		return export.CSV(os.Stdout, dir)
	}
	return export.Table(os.Stdout, dir)
}
