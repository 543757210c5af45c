package console

import (
	"fmt"
	"strings"

	"github.com/battlesync/battlesync/client"
)

// ParseMods reads modules that are written as ID, ID:VERSION or ID:VERSION:optional. With none and no version, the console fits any lobby.
func ParseMods(gameVersion string, modules []string) (client.Mods, error) {
	mods := client.Mods{Game: gameVersion, Any: gameVersion == "" && len(modules) == 0}
	for _, text := range modules {
		id, rest, _ := strings.Cut(text, ":")
		version, mark, isMarked := strings.Cut(rest, ":")
		if id == "" || isMarked && !strings.EqualFold(mark, "optional") {
			return client.Mods{}, fmt.Errorf("--module is %q; it must be ID, ID:VERSION or ID:VERSION:optional", text)
		}
		mods.Modules = append(mods.Modules, client.Module{ID: id, Version: version, Optional: isMarked})
	}
	return mods, nil
}
