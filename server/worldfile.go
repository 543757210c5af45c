package server

import (
	"fmt"
	"io"
	"os"

	"github.com/battlesync/battlesync/netcode/wire"
	atlas "github.com/battlesync/battlesync/server/internal/world"
)

// DefaultWorld returns the world file that a server uses when it is given none.
func DefaultWorld() []byte { return atlas.DefaultFile() }

func loadWorld(path string) (*atlas.World, error) {
	const maxBytes = 8 << 20
	if path == "" {
		return atlas.Default(), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the world file: %w", err)
	}
	defer func() { _ = file.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the world file: %w", err)
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s is over %d MB, which no world file needs; is it the right file?", path, maxBytes>>20)
	}
	return atlas.Parse(path, data)
}

// ReadWorld reads a world file into the form that a client uploads. An empty path gives the default world.
func ReadWorld(path string) (wire.World, error) {
	world, err := loadWorld(path)
	if err != nil {
		return wire.World{}, err
	}
	return world.Listing(), nil
}
