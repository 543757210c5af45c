package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/battlesync/battlesync/internal/settings"
)

const (
	settingsFileName = "battlesync.toml"
	noSettingsFile   = "off"
)

// serveSettings are the flags of serve, filled in from the variables and the file.
type serveSettings struct {
	*settings.Set
	serve    *serveCommand
	warnings []string
}

// newServeSettings has read nothing yet. The parser resets the flags of serve whichever command is run.
func newServeSettings(parsed *kong.Context) *serveSettings {
	commands := parsed.Model.Children
	node := commands[slices.IndexFunc(commands, func(n *kong.Node) bool { return n.Name == "serve" })]
	var given []*kong.Flag
	for _, step := range parsed.Path {
		given = append(given, step.Flag)
	}
	flags := slices.DeleteFunc(slices.Clone(node.Flags), func(f *kong.Flag) bool { return f.Name == "config" || f.Tag.Has("flagonly") })
	s := &serveSettings{Set: settings.New(flags, given), serve: node.Target.Addr().Interface().(*serveCommand)}

	var otherVariables []string
	for _, command := range parsed.Model.Leaves(false) {
		for _, flag := range command.Flags {
			otherVariables = append(otherVariables, flag.Envs...)
		}
	}
	s.warnings = s.StrayVariables(otherVariables)
	return s
}

// load reads the variables and the file, given the --config and --data of the command that is run.
func (s *serveSettings) load(asked dataFlag) (err error) {
	if err := s.ReadVariables(); err != nil {
		return err
	}
	if asked.Data != "" {
		s.serve.Data = asked.Data
	}
	path := asked.Config
	switch path {
	case noSettingsFile:
		return nil
	case "":
		path = s.findFile()
		if path == "" {
			return nil
		}
	}
	if s.serve.settingsFile, err = filepath.Abs(path); err != nil {
		return err
	}
	return s.ReadFile(s.serve.settingsFile)
}

// places are where the file is looked for, in order. One that the system cannot name is left out.
func (s *serveSettings) places() (paths []string) {
	if program, err := os.Executable(); err == nil {
		paths = append(paths, filepath.Join(filepath.Dir(program), settingsFileName))
	}
	if dir, err := s.serve.dataDir(); err == nil {
		paths = append(paths, filepath.Join(dir, settingsFileName))
	}
	return paths
}

func (s *serveSettings) findFile() (found string) {
	var used fs.FileInfo
	for _, path := range s.places() {
		info, err := os.Stat(path)
		switch {
		case err == nil && found != "":
			if !os.SameFile(info, used) {
				s.warnings = append(s.warnings, fmt.Sprintf("%s is ignored, since %s comes first", path, found))
			}
		case err == nil, errors.Is(err, fs.ErrPermission) && found == "": // it may hold a password, so reading must fail
			found, used = path, info
		default:
			if _, err := os.Stat(path + ".txt"); err == nil {
				s.warnings = append(s.warnings, fmt.Sprintf("%s.txt is ignored; take away the .txt, which Explorer may hide", path))
			}
		}
	}
	return found
}

func (s *serveSettings) logWarnings() {
	log, _ := newLogger("warn") // a level that exists
	for _, warning := range s.warnings {
		log.Warn().Msg(warning)
	}
}

// runWithSettings runs the command. Serve gets every setting, and any other with a dataFlag the same data directory.
func runWithSettings(parsed *kong.Context, self program) error {
	s := newServeSettings(parsed)
	switch command := parsed.Selected().Target.Addr().Interface().(type) {
	case *serveCommand:
		err := s.load(command.dataFlag)
		s.logWarnings()
		if err != nil {
			return err
		}
		return s.Locate(parsed.Run(self, s))
	case interface{ location() *dataFlag }:
		if asked := command.location(); asked.Data == "" {
			err := s.load(*asked)
			s.logWarnings()
			if err != nil {
				return err
			}
			*asked = s.serve.dataFlag
		}
	}
	return parsed.Run(s)
}
