package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/battlesync/battlesync/server"
)

type configCommand struct {
	Check  bool   `help:"Check the file and the variables that serve would use, and list what they set."`
	File   string `arg:"" optional:"" help:"The file to check (default: the one that serve would find)."`
	Config string `hidden:"" env:"BATTLESYNC_CONFIG"`
	Data   string `placeholder:"DIR" help:"The data directory to look for the file in."`
}

func (c *configCommand) Run(s *serveSettings) error {
	if c.Check {
		return c.check(s)
	}
	if c.File != "" {
		return errors.New("to check a file, add --check; to write one, put > before its name")
	}
	file, err := s.DefaultFile()
	if err == nil {
		_, err = fmt.Print(file)
	}
	return err
}

func (c *configCommand) check(s *serveSettings) error {
	asked := dataFlag{Config: cmp.Or(c.File, c.Config), Data: c.Data}
	err := s.load(asked)
	s.logWarnings()
	if err != nil {
		return err
	}
	if err := s.Locate(s.serve.check()); err != nil {
		return err
	}
	if _, err := server.ReadWorld(s.serve.World); err != nil {
		return err
	}
	report, err := s.Report()
	if err != nil {
		return err
	}
	source := s.serve.settingsFile
	if asked.Config == noSettingsFile {
		source = "none"
	} else if source == "" {
		source = "none at " + strings.Join(s.places(), " or ")
	}
	_, err = fmt.Printf("File: %s\n%sThe settings are valid.\n", source, report)
	return err
}
