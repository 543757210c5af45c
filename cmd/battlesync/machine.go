package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// dataFlag gives a command that embeds it the data directory that serve would use.
type dataFlag struct {
	Data   string `placeholder:"DIR" help:"Where the server's key and results are kept (default: battlesync in your data directory)."`
	Config string `env:"BATTLESYNC_CONFIG" placeholder:"FILE" help:"TOML file of settings, or off (default: battlesync.toml beside the program, or else in the data directory)."`

	// settingsFile is the absolute path of the file that was read, or "".
	settingsFile string
}

func (f *dataFlag) location() *dataFlag { return f }

func (f dataFlag) dataDir() (string, error) {
	if f.Data != "" {
		return f.Data, nil
	}
	dir, err := defaultDataDir()
	if err != nil {
		return "", fmt.Errorf("give a directory with --data: %w", err)
	}
	return dir, nil
}

func defaultDataDir() (string, error) {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		base, err := os.UserConfigDir()
		return filepath.Join(base, "battlesync"), err
	}
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "battlesync"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "battlesync"), err
}
