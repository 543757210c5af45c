package world

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/battlesync/battlesync/internal/plaintext"
	"github.com/battlesync/battlesync/netcode/wire"
)

// fold gives all spellings of a name one form. The way through upper case joins Greek's two sigmas.
func fold(name string) string {
	return strings.ToLower(strings.ToUpper(norm.NFC.String(strings.Join(strings.Fields(name), " "))))
}

// cleanName trims a name or a scene ID and checks it. An error is the end of a sentence about the name.
func cleanName(name string) (string, error) {
	hasControl := !utf8.ValidString(name) || strings.ContainsFunc(name, plaintext.SteersDisplay)
	name = strings.TrimSpace(name)
	switch {
	case hasControl:
		return "", errors.New("has a control character; remove it")
	case name == "":
		return "", errors.New("is empty; fill it in or remove it")
	case len(name) > wire.MaxNameBytes:
		return "", fmt.Errorf("is %d bytes long; shorten it to %d", len(name), wire.MaxNameBytes)
	case strings.Contains(name, "/"):
		return "", errors.New(`has a "/"; use another character`)
	}
	return name, nil
}

// slug is a name as part of a scene ID: "Husn Fulq" gives "husn_fulq".
func slug(name string) string { return strings.ReplaceAll(fold(name), " ", "_") }

// defaultScene always fits a name's limit. One that had to be cut ends in a hash, to stay distinct.
func defaultScene(location, place string) string {
	scene := slug(location) + "_" + slug(place)
	if len(scene) <= wire.MaxNameBytes {
		return scene
	}
	suffix := fmt.Sprintf("_%08x", hashOf(scene))
	return clip(scene, wire.MaxNameBytes-len(suffix)) + suffix
}

func clip(text string, limitBytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), limitBytes)], "")
}
