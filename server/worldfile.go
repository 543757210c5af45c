package server

import (
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/world"
)

// DefaultWorld returns the world file that a server uses when it is given none.
func DefaultWorld() []byte { return world.DefaultFile() }

// ReadWorld reads a world file into the form that a client uploads. An empty path gives the default world.
func ReadWorld(path string) (wire.World, error) {
	places, err := world.Load(path)
	if err != nil {
		return wire.World{}, err
	}
	return places.Listing(), nil
}
