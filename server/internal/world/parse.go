package world

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/battlesync/battlesync/internal/textfile"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Parse reads a world file, which default.toml describes. An error starts with "fileName:line: ".
func Parse(fileName string, data []byte) (*World, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s:1: %w; save the file as UTF-8", fileName, err)
	}
	text = strings.ReplaceAll(text, "\u00a0", " ") // Text pasted from a web page has no-break spaces.
	var file worldFile
	if err := file.read(text); err != nil {
		return nil, fmt.Errorf("%s:%w", fileName, err)
	}
	return newWorld(file.listing), nil
}

type worldFile struct {
	kinds   map[string]kind // by folded name
	listing wire.World
	// kindNames are in the file's order and spelling.
	kindNames []string
}

// kind is what a place of one name is like, unless its location says otherwise.
type kind struct {
	name   string
	combat bool
	// scene is a pattern, or nil for the default scene.
	scene *value
}

func (f *worldFile) read(text string) error {
	root, err := readDocument(text)
	if err != nil {
		return err
	}
	if len(root.children) == 0 {
		return root.mistakef("the file is empty; give it [kinds] and [locations], or [terrains]")
	}
	if err := root.checkKeys("", "kinds", "locations", "terrains"); err != nil {
		return err
	}
	f.kinds = map[string]kind{}
	for _, section := range []struct {
		name string
		read func(*value) error
	}{{"kinds", f.readKind}, {"locations", f.readLocation}, {"terrains", f.readTerrain}} {
		entries, err := root.child(section.name).entries("[" + section.name + "]")
		if err != nil {
			return err
		}
		if len(entries) > wire.MaxPlaces {
			return entries[wire.MaxPlaces].mistakef("too many %s; keep at most %d", section.name, wire.MaxPlaces)
		}
		for _, entry := range entries {
			if err := section.read(entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *worldFile) readKind(entry *value) error {
	if err := entry.checkKeys("{ combat = true }", "combat", "scene"); err != nil {
		return err
	}
	combat, err := entry.child("combat").boolean()
	if err != nil {
		return err
	}
	k := kind{name: entry.name, combat: combat, scene: entry.child("scene")}
	f.kinds[fold(k.name)], f.kindNames = k, append(f.kindNames, k.name)
	_, err = sceneFor(k.scene, "x", k.name) // An unused kind is checked too.
	return err
}

func (f *worldFile) readLocation(entry *value) error {
	if entry.kind != unstable.Table {
		return f.addPlaces(entry.name, entry)
	}
	if err := entry.checkKeys("", "places", "battlefields", "scene", "combat"); err != nil {
		return err
	}
	firstPlace := len(f.listing.Places)
	if err := f.addPlaces(entry.name, entry.child("places")); err != nil {
		return err
	}
	places := f.listing.Places[firstPlace:]
	err := override(places, entry.child("scene"), `scene.Tavern = "inn"`, func(p *wire.Place, v *value) (err error) {
		p.Scene, err = sceneFor(v, p.Location, p.Name)
		return err
	})
	if err != nil {
		return err
	}
	err = override(places, entry.child("combat"), "combat.Tavern = true", func(p *wire.Place, v *value) (err error) {
		p.Combat, err = v.boolean()
		return err
	})
	if err != nil {
		return err
	}
	return addBattlefields(&f.listing.Locations, entry.name, entry.child("battlefields"))
}

func (f *worldFile) readTerrain(entry *value) error {
	return addBattlefields(&f.listing.Terrains, entry.name, entry)
}

func (f *worldFile) addPlaces(location string, list *value) error {
	items, err := list.names()
	if err != nil {
		return err
	}
	for _, item := range items {
		k, known := f.kinds[fold(item.text)]
		if !known {
			return item.mistakef("unknown kind of place %q; %sadd %[1]q = {} under [kinds]",
				item.text, suggestion(item.text, f.kindNames))
		}
		if len(f.listing.Places) == wire.MaxPlaces {
			return item.mistakef("too many places; keep at most %d", wire.MaxPlaces)
		}
		scene, err := sceneFor(k.scene, location, k.name)
		if err != nil {
			return err
		}
		f.listing.Places = append(f.listing.Places, wire.Place{Location: location, Name: k.name, Scene: scene, Combat: k.combat})
	}
	return nil
}

// override calls set for each entry of a table whose keys name some of the places.
func override(places []wire.Place, table *value, example string, set func(*wire.Place, *value) error) error {
	entries, err := table.entries(example)
	if err != nil {
		return err
	}
	names := make([]string, len(places))
	for i, place := range places {
		names[i] = place.Name
	}
	for _, entry := range entries {
		i := slices.IndexFunc(names, func(name string) bool { return fold(name) == fold(entry.name) })
		if i < 0 {
			return entry.mistakef(`this location has no %q; %sadd it to "places"`, entry.name, suggestion(entry.name, names))
		}
		if err := set(&places[i], entry); err != nil {
			return err
		}
	}
	return nil
}

func suggestion(name string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("did you mean %q? If not, ", nearestName(name, names))
}

func addBattlefields(to *[]wire.Battlefields, name string, list *value) error {
	items, err := list.names()
	if err != nil || len(items) == 0 {
		return err
	}
	if len(items) > wire.MaxScenes {
		return items[wire.MaxScenes].mistakef("too many scenes for %q; keep at most %d", name, wire.MaxScenes)
	}
	battlefields := wire.Battlefields{Name: name}
	for _, item := range items {
		battlefields.Scenes = append(battlefields.Scenes, item.text)
	}
	*to = append(*to, battlefields)
	return nil
}

var placeholder = regexp.MustCompile(`\{[^{}]*\}|[{}]`)

// sceneFor fills in a pattern's placeholders.
func sceneFor(pattern *value, location, place string) (string, error) {
	if pattern == nil {
		return defaultScene(location, place), nil
	}
	err := pattern.checkText()
	scene := placeholder.ReplaceAllStringFunc(pattern.text, func(found string) string {
		switch fold(strings.Trim(found, "{}")) {
		case "location":
			return slug(location)
		case "place":
			return slug(place)
		}
		err = pattern.mistakef("unknown placeholder %.70q; use {location} or {place}", found)
		return ""
	})
	if err != nil {
		return "", err
	}
	cleaned, err := cleanName(scene)
	if err != nil {
		return "", pattern.mistakef("the scene ID %.140q %v", scene, err)
	}
	return cleaned, nil
}
