// Package world holds a campaign's places and battlefields, and reads them from a world file.
package world

import (
	"bytes"
	_ "embed"
	"hash/fnv"

	"github.com/battlesync/battlesync/netcode/wire"
)

const defaultTerrain = "default"

var fallbackScenes = []string{"field_1", "field_2", "field_3", "field_4", "field_5", "field_6", "field_7", "field_8"}

//go:embed default.toml
var defaultFile []byte

// Default returns the built-in world.
func Default() *World {
	w, err := Parse("default.toml", defaultFile)
	if err != nil {
		panic(err)
	}
	return w
}

// World never changes, so it is safe for concurrent use.
type World struct {
	listing wire.World
	places  map[placeKey]wire.Place
	// keys[i] stands for listing.Places[i].
	keys []placeKey
	// Both are keyed by folded name.
	locationScenes, terrainScenes map[string][]string
}

// placeKey holds folded names.
type placeKey struct{ location, place string }

func keyOf(location, place string) placeKey { return placeKey{fold(location), fold(place)} }

// newWorld takes over a listing that has been checked.
func newWorld(listing wire.World) *World {
	w := &World{
		listing:        listing,
		places:         make(map[placeKey]wire.Place, len(listing.Places)),
		keys:           make([]placeKey, len(listing.Places)),
		locationScenes: scenesByName(listing.Locations),
		terrainScenes:  scenesByName(listing.Terrains),
	}
	for i, place := range listing.Places {
		key := keyOf(place.Location, place.Name)
		w.places[key], w.keys[i] = place, key
	}
	return w
}

func scenesByName(list []wire.Battlefields) map[string][]string {
	scenes := make(map[string][]string, len(list))
	for _, battlefields := range list {
		scenes[fold(battlefields.Name)] = battlefields.Scenes
	}
	return scenes
}

// DefaultFile returns the built-in world file, whose comments explain the format.
func DefaultFile() []byte { return bytes.Clone(defaultFile) }

// Listing returns the world as a client would upload it. The caller must not change it.
func (w *World) Listing() wire.World { return w.listing }

// Find ignores letter case and surrounding spaces, and returns the world's own spelling.
func (w *World) Find(location, place string) (wire.Place, bool) {
	found, ok := w.places[keyOf(location, place)]
	return found, ok
}

// Battlefield picks from the location's scenes, or else the terrain's, or else the default terrain's.
// A location always gets the same one of a list.
func (w *World) Battlefield(location, terrain string) string {
	location = fold(location)
	scenes := w.locationScenes[location]
	for _, next := range [][]string{w.terrainScenes[fold(terrain)], w.terrainScenes[defaultTerrain], fallbackScenes} {
		if len(scenes) == 0 {
			scenes = next
		}
	}
	return scenes[hashOf(location)%uint32(len(scenes))]
}

func hashOf(text string) uint32 {
	hash := fnv.New32a()
	hash.Write([]byte(text))
	return hash.Sum32()
}
