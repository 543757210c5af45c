package world

import (
	"fmt"
	"strings"

	"github.com/battlesync/battlesync/netcode/wire"
)

// With returns a world in which each list that the upload has replaces w's. It keeps nothing of the
// upload's slices. An error is valid wire text of under 300 bytes.
func (w *World) With(upload wire.World) (*World, error) {
	listing := w.listing
	var err error
	if len(upload.Places) > 0 {
		if listing.Places, err = cleanPlaces(upload.Places); err != nil {
			return nil, err
		}
	}
	if len(upload.Locations) > 0 {
		if listing.Locations, err = cleanBattlefields("location", upload.Locations); err != nil {
			return nil, err
		}
	}
	if len(upload.Terrains) > 0 {
		if listing.Terrains, err = cleanBattlefields("terrain", upload.Terrains); err != nil {
			return nil, err
		}
	}
	return newWorld(listing), nil
}

// cleanPlaces spells each location as its first place does.
func cleanPlaces(uploaded []wire.Place) ([]wire.Place, error) {
	if len(uploaded) > wire.MaxPlaces {
		return nil, fmt.Errorf("there are %d places; send at most %d", len(uploaded), wire.MaxPlaces)
	}
	places := make([]wire.Place, len(uploaded))
	numbers, spellings := map[placeKey]int{}, map[string]string{}
	for i, place := range uploaded {
		place, err := cleanPlace(place)
		if err != nil {
			return nil, fmt.Errorf("place %d: %w", i+1, err)
		}
		key := keyOf(place.Location, place.Name)
		if first := numbers[key]; first > 0 {
			return nil, fmt.Errorf("places %d and %d are both (%s, %s); send it once", first, i+1, place.Location, place.Name)
		}
		if spellings[key.location] == "" {
			spellings[key.location] = place.Location
		}
		place.Location = spellings[key.location]
		places[i], numbers[key] = place, i+1
	}
	return places, nil
}

func cleanPlace(place wire.Place) (_ wire.Place, err error) {
	if place.Location, err = cleanName(place.Location); err != nil {
		return place, fmt.Errorf("its location %w", err)
	}
	if place.Name, err = cleanName(place.Name); err != nil {
		return place, fmt.Errorf("its name, in %s, %w", place.Location, err)
	}
	if strings.TrimSpace(place.Scene) == "" {
		place.Scene = defaultScene(place.Location, place.Name)
	} else if place.Scene, err = cleanName(place.Scene); err != nil {
		return place, fmt.Errorf("the scene of (%s, %s) %w", place.Location, place.Name, err)
	}
	return place, nil
}

func cleanBattlefields(what string, uploaded []wire.Battlefields) ([]wire.Battlefields, error) {
	if len(uploaded) > wire.MaxPlaces {
		return nil, fmt.Errorf("there are %d %ss; send at most %d", len(uploaded), what, wire.MaxPlaces)
	}
	list := make([]wire.Battlefields, len(uploaded))
	numbers := map[string]int{}
	for i, battlefields := range uploaded {
		name, err := cleanName(battlefields.Name)
		if err != nil {
			return nil, fmt.Errorf("%s %d: its name %w", what, i+1, err)
		}
		if first := numbers[fold(name)]; first > 0 {
			return nil, fmt.Errorf("%ss %d and %d are both %s; send it once", what, first, i+1, name)
		}
		scenes, err := cleanScenes(battlefields.Scenes)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", what, name, err)
		}
		list[i], numbers[fold(name)] = wire.Battlefields{Name: name, Scenes: scenes}, i+1
	}
	return list, nil
}

func cleanScenes(uploaded []string) (scenes []string, err error) {
	if len(uploaded) > wire.MaxScenes {
		return nil, fmt.Errorf("there are %d scenes; send at most %d", len(uploaded), wire.MaxScenes)
	}
	for i, scene := range uploaded {
		if scene, err = cleanName(scene); err != nil {
			return nil, fmt.Errorf("scene %d %w", i+1, err)
		}
		scenes = append(scenes, scene)
	}
	return scenes, nil
}
