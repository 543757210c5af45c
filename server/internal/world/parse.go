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

type value = textfile.Value

var dialect = textfile.TOML{
	Clean: cleanName, Fold: fold,
	TableAdvice: "a world file has no [[double brackets]]; use single ones, as in [locations.Sargot]",
	SyntaxAdvice: `look here and just above for a missing comma or bracket, ` +
		`put text and names with spaces or accents in straight "quotes", and write true and false in lower case`,
}

// Parse reads a world file, which default.toml describes. An error starts with "fileName:line: ".
func Parse(fileName string, data []byte) (*World, error) {
	var file worldFile
	if err := file.read(data); err != nil {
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

func (f *worldFile) read(data []byte) error {
	root, err := dialect.Read(data)
	if err != nil {
		return err
	}
	if len(root.Children) == 0 {
		return root.Mistakef("the file is empty; give it [kinds] and [locations], or [terrains]")
	}
	if err := checkKeys(root, "", "kinds", "locations", "terrains"); err != nil {
		return err
	}
	f.kinds = map[string]kind{}
	for _, section := range []struct {
		name string
		read func(*value) error
	}{{"kinds", f.readKind}, {"locations", f.readLocation}, {"terrains", f.readTerrain}} {
		entries, err := entriesOf(root.Child(section.name), "["+section.name+"]")
		if err != nil {
			return err
		}
		if len(entries) > wire.MaxPlaces {
			return entries[wire.MaxPlaces].Mistakef("too many %s; keep at most %d", section.name, wire.MaxPlaces)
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
	if err := checkKeys(entry, "{ combat = true }", "combat", "scene"); err != nil {
		return err
	}
	combat, err := booleanOf(entry.Child("combat"))
	if err != nil {
		return err
	}
	k := kind{name: entry.Name, combat: combat, scene: entry.Child("scene")}
	f.kinds[fold(k.name)], f.kindNames = k, append(f.kindNames, k.name)
	_, err = sceneFor(k.scene, "x", k.name) // An unused kind is checked too.
	return err
}

func (f *worldFile) readLocation(entry *value) error {
	if entry.Kind != unstable.Table {
		return f.addPlaces(entry.Name, entry)
	}
	if err := checkKeys(entry, "", "places", "battlefields", "scene", "combat"); err != nil {
		return err
	}
	firstPlace := len(f.listing.Places)
	if err := f.addPlaces(entry.Name, entry.Child("places")); err != nil {
		return err
	}
	places := f.listing.Places[firstPlace:]
	err := override(places, entry.Child("scene"), `scene.Tavern = "inn"`, func(p *wire.Place, v *value) (err error) {
		p.Scene, err = sceneFor(v, p.Location, p.Name)
		return err
	})
	if err != nil {
		return err
	}
	err = override(places, entry.Child("combat"), "combat.Tavern = true", func(p *wire.Place, v *value) (err error) {
		p.Combat, err = booleanOf(v)
		return err
	})
	if err != nil {
		return err
	}
	return addBattlefields(&f.listing.Locations, entry.Name, entry.Child("battlefields"))
}

func (f *worldFile) readTerrain(entry *value) error {
	return addBattlefields(&f.listing.Terrains, entry.Name, entry)
}

func (f *worldFile) addPlaces(location string, list *value) error {
	items, err := namesOf(list)
	if err != nil {
		return err
	}
	for _, item := range items {
		k, known := f.kinds[fold(item.Text)]
		if !known {
			return item.Mistakef("unknown kind of place %q; %sadd %[1]q = {} under [kinds]",
				item.Text, suggestion(item.Text, f.kindNames))
		}
		if len(f.listing.Places) == wire.MaxPlaces {
			return item.Mistakef("too many places; keep at most %d", wire.MaxPlaces)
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
	entries, err := entriesOf(table, example)
	if err != nil {
		return err
	}
	names := make([]string, len(places))
	for i, place := range places {
		names[i] = place.Name
	}
	for _, entry := range entries {
		i := slices.IndexFunc(names, func(name string) bool { return fold(name) == fold(entry.Name) })
		if i < 0 {
			return entry.Mistakef(`this location has no %q; %sadd it to "places"`, entry.Name, suggestion(entry.Name, names))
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
	items, err := namesOf(list)
	if err != nil || len(items) == 0 {
		return err
	}
	if len(items) > wire.MaxScenes {
		return items[wire.MaxScenes].Mistakef("too many scenes for %q; keep at most %d", name, wire.MaxScenes)
	}
	battlefields := wire.Battlefields{Name: name}
	for _, item := range items {
		battlefields.Scenes = append(battlefields.Scenes, item.Text)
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
	err := checkText(pattern)
	scene := placeholder.ReplaceAllStringFunc(pattern.Text, func(found string) string {
		switch fold(strings.Trim(found, "{}")) {
		case "location":
			return slug(location)
		case "place":
			return slug(place)
		}
		err = pattern.Mistakef("unknown placeholder %.70q; use {location} or {place}", found)
		return ""
	})
	if err != nil {
		return "", err
	}
	cleaned, err := cleanName(scene)
	if err != nil {
		return "", pattern.Mistakef("the scene ID %.140q %v", scene, err)
	}
	return cleaned, nil
}
