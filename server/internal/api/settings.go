package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/battlesync/battlesync/internal/settings"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

// SettingsEditor shows and changes the settings of the program that runs the server.
type SettingsEditor interface {
	List() (settings.Listing, error)
	// Save stores all of the changes or none, and puts into force those that need no restart.
	Save(context.Context, settings.Changes) error
}

var errNoSettings = dashboard.Refuse(http.StatusConflict, "no_settings", "this server's settings belong to its lobby node, or to the program that runs it")

func (a *api) getSettings(w http.ResponseWriter, _ *http.Request) error {
	if a.Settings == nil {
		return errNoSettings
	}
	listing, err := a.Settings.List()
	if err != nil {
		return err
	}
	return dashboard.Answer(w, http.StatusOK, listing)
}

func (a *api) changeSettings(w http.ResponseWriter, r *http.Request) error {
	if a.Settings == nil {
		return errNoSettings
	}
	var body map[string]json.RawMessage
	if err := dashboard.ReadBody(w, r, &body); err != nil {
		return err
	}
	changes := settings.Changes{}
	for name, value := range body {
		text := new(string(value)) // of a number, true or false
		switch value[0] {
		case '[', '{':
			return dashboard.Malformed("%.70q must be text, a number, true, false, or null for its default", name)
		case '"', 'n':
			_ = json.Unmarshal(value, &text) // it has been read once
		}
		changes[name] = text
	}
	switch err := a.Settings.Save(context.WithoutCancel(r.Context()), changes); {
	case errors.Is(err, settings.ErrFixed):
		return dashboard.Refuse(http.StatusConflict, "fixed", "%v", err)
	case errors.Is(err, settings.ErrNotSaved):
		return dashboard.Refuse(http.StatusInsufficientStorage, wire.ReasonNotSaved, "%v", err)
	case err != nil:
		return dashboard.Refuse(http.StatusBadRequest, "bad_setting", "%v", err)
	}
	return a.getSettings(w, r)
}
