package main

import (
	"fmt"
	"io"
	"os"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/store/export"
	"github.com/battlesync/battlesync/internal/textfile"
)

type resultsCommand struct {
	dataFlag
	JSON      bool   `name:"json" xor:"format" help:"Print one JSON array."`
	CSV       bool   `name:"csv" xor:"format" help:"Print CSV for a spreadsheet."`
	AgentsCSV bool   `name:"agents-csv" xor:"format" help:"Print CSV with each agent's fate and deeds."`
	Import    string `xor:"format" placeholder:"FILE" help:"Add the results in a server's log, or in what --json printed, that the database lacks. With -, read standard input."`
}

func (c *resultsCommand) Run() error {
	dir, err := c.dataDir()
	switch {
	case err != nil:
		return err
	case c.Import != "":
		return importResults(dir, c.Import)
	case c.JSON:
		return export.JSON(os.Stdout, dir)
	case c.AgentsCSV:
		return export.AgentsCSV(os.Stdout, dir)
	case c.CSV:
		return export.CSV(os.Stdout, dir)
	}
	return export.Table(os.Stdout, dir)
}

func importResults(dataDir, path string) error {
	text, err := readText(path)
	if err != nil {
		return fmt.Errorf("cannot read the results: %w", err)
	}
	results, damagedLines := store.FindResults(text)
	added, err := store.Import(dataDir, results)
	if err != nil {
		return err
	}
	fmt.Printf("Found %d results, and added the %d that were new.\n", len(results), added)
	if len(damagedLines) > 0 {
		return fmt.Errorf("%s:%d has part of a result, which is not imported (%d such lines in all); each must be whole, with no line breaks added",
			path, damagedLines[0], len(damagedLines))
	}
	return nil
}

func readText(path string) (string, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		file, err = os.Open(path)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }() // it was only read
	}
	data, err := io.ReadAll(file)
	if err != nil {
		return "", err
	}
	return textfile.Decode(data)
}
