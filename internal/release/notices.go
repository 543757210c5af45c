package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// noticeName matches LICENSE, NOTICE.txt, LICENSE-GO, chart.LICENSE and their like.
var noticeName = regexp.MustCompile(`(?i)^(.*[._-])?((un)?licen[cs]e|copying|notice|patents)(-[\w-]+)?(\.md|\.txt)?$`)

// linkedPackage is part of what "go list" prints. The standard library's have no Module.
type linkedPackage struct {
	Dir, Root  string
	EmbedFiles []string
	Module     *struct {
		Path, Version string
		Main          bool
	}
}

// notices gathers the licences of all that the target's program links or embeds.
func (t target) notices() (file, error) {
	listing, err := t.goTool("list", "-deps", "-json=Dir,Root,EmbedFiles,Module", mainPackage)
	if err != nil {
		return file{}, err
	}
	texts := map[string][]byte{} // by heading
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var p linkedPackage
		if err := decoder.Decode(&p); err != nil {
			return file{}, err
		}
		if err := p.gather(texts); err != nil {
			return file{}, err
		}
	}
	notices := []byte("battlesync includes the following software, under these terms.\n")
	for _, heading := range slices.Sorted(maps.Keys(texts)) {
		notices = fmt.Appendf(notices, "\n==== %s ====\n\n%s\n", heading, texts[heading])
	}
	return file{name: "NOTICES.txt", data: notices}, nil
}

// gather adds the notices that lie beside or above the package and its embedded files. It fails if there is none.
func (p linkedPackage) gather(texts map[string][]byte) error {
	owner := "Go"
	if p.Module != nil {
		owner = strings.TrimSpace(p.Module.Path + " " + p.Module.Version)
	}
	dirs := map[string]bool{}
	for _, name := range append(p.EmbedFiles, "doc.go") {
		for dir := filepath.Dir(filepath.Join(p.Dir, name)); len(dir) >= len(p.Root) && !dirs[dir]; dir = filepath.Dir(dir) {
			dirs[dir] = true
		}
	}
	found := false
	for dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticeName.MatchString(entry.Name()) {
				continue
			}
			found = true
			if dir == p.Root && p.Module != nil && p.Module.Main {
				continue // the archive has it already
			}
			path := filepath.Join(dir, entry.Name())
			heading := owner + ": " + filepath.ToSlash(path[len(p.Root)+1:])
			if texts[heading], err = os.ReadFile(path); err != nil {
				return err
			}
		}
	}
	if !found {
		return fmt.Errorf("%s has no licence file in %s", owner, p.Root)
	}
	return nil
}
