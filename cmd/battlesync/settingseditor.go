package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/settings"
	"github.com/battlesync/battlesync/server"
)

// editableGroups has all that the dashboard may change, besides the rules. Whoever has its token must not gain the machine
// by that, so no path, program or address to listen on is among them.
var editableGroups = []struct {
	title string
	names []string
}{
	{"Joining", []string{"name", "password", "open", "internet", "relay", "relay-token"}},
	{"Limits", []string{"max-players", "max-players-per-address", "max-scenes", "max-memory-mb"}},
	{"Upload", []string{"budget-kbps", "upload-kbps", "tick-rate"}},
	{"Waiting", []string{"timeout", "grace", "load-limit", "dialog-timeout", "encounter-timeout"}},
	{"Storage", []string{"record", "record-quota-mb", "database-quota-mb", "backups"}},
}

const rulesGroup = "Rules"

// liveSettings are in force as soon as they are saved. The others wait for a restart.
var liveSettings = []string{"password", "open", "mode", "internet"}

// settingsEditor changes the settings file for the dashboard. It reads the flags, the variables and the file afresh each time, as a restart would.
type settingsEditor struct {
	args   []string
	server *server.Server
	log    zerolog.Logger
	// admissionChanged follows a change of who can join.
	admissionChanged func()

	mu sync.Mutex
	// inForce has the text of each editable setting, as the running server has it.
	inForce map[string]string
}

func newSettingsEditor(started *serveSettings, args []string, s *server.Server, log zerolog.Logger) *settingsEditor {
	e := &settingsEditor{args: args, server: s, log: log, inForce: map[string]string{}}
	for _, entry := range editable(started.Set) {
		e.inForce[entry.Name] = started.Text(entry.Name)
	}
	return e
}

func editable(set *settings.Set) (entries []settings.Entry) {
	all := set.Entries()
	for _, group := range editableGroups {
		for _, name := range group.names {
			entry := all[slices.IndexFunc(all, func(e settings.Entry) bool { return e.Name == name })]
			entry.Group = group.title
			entries = append(entries, entry)
		}
	}
	for _, entry := range all {
		if strings.HasPrefix(entry.Group, rulesGroup) {
			entry.Group = rulesGroup
			entries = append(entries, entry)
		}
	}
	return entries
}

// reread returns the settings without the file's, and the path that the file has or would have: "" with --config off.
func (e *settingsEditor) reread() (s *serveSettings, path string, err error) {
	parsed, err := newParser(context.Background()).Parse(e.args)
	if err != nil {
		return nil, "", err
	}
	s = newServeSettings(parsed)
	if err := s.ReadVariables(); err != nil || s.serve.Config == noSettingsFile {
		return s, "", err
	}
	path = cmp.Or(s.serve.Config, s.findFile())
	if path == "" {
		dir, err := s.serve.dataDir()
		if err != nil {
			return nil, "", err
		}
		path = filepath.Join(dir, settingsFileName)
	}
	path, err = filepath.Abs(path)
	return s, path, err
}

func (e *settingsEditor) List() (settings.Listing, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	s, path, err := e.reread()
	if err != nil {
		return settings.Listing{}, err
	}
	listing := settings.Listing{File: path}
	if path != "" {
		_, err = s.Edit(path, nil)
	}
	if err = cmp.Or(err, s.Locate(s.serve.check())); err != nil {
		listing.Problem = err.Error()
	}
	for _, entry := range editable(s.Set) {
		entry.NeedsRestart = !slices.Contains(liveSettings, entry.Name)
		entry.IsPending = listing.Problem == "" && s.Text(entry.Name) != e.inForce[entry.Name]
		listing.Settings = append(listing.Settings, entry)
	}
	return listing, nil
}

func (e *settingsEditor) Save(ctx context.Context, changes settings.Changes) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for name := range changes {
		if _, isEditable := e.inForce[name]; !isEditable {
			return fmt.Errorf("%.70q is not a setting that can be changed here", name)
		}
	}
	s, path, err := e.reread()
	if err != nil || len(changes) == 0 {
		return err
	}
	if path == "" {
		return fmt.Errorf("settings %w, since the server was started with --config off", settings.ErrFixed)
	}
	edit, err := s.Edit(path, changes)
	if err != nil {
		return err
	}
	if err := s.serve.check(); err != nil {
		return err
	}
	if err := edit.Write(); err != nil {
		return err
	}
	e.log.Info().Strs("settings", slices.Sorted(maps.Keys(changes))).Str("file", path).Msg("settings saved")
	for name := range changes {
		if err := e.putIntoForce(ctx, name, s); err != nil { // then it is listed as pending
			e.log.Warn().Err(err).Str("setting", name).Msg("the setting waits for a restart")
		}
	}
	return nil
}

func (e *settingsEditor) putIntoForce(ctx context.Context, name string, s *serveSettings) error {
	switch c := s.serve; name {
	case "password", "open":
		if err := e.server.SetAdmission(ctx, c.Password, c.Open); err != nil {
			return err
		}
		e.inForce["password"], e.inForce["open"] = s.Text("password"), s.Text("open")
		e.admissionChanged()
	case "mode":
		if err := e.server.SetMode(ctx, c.Rules.Mode); err != nil {
			return err
		}
	case "internet":
		e.server.SetInternet(c.Internet)
	default:
		return nil
	}
	e.inForce[name] = s.Text(name)
	return nil
}

// password returns the one that is in force.
func (e *settingsEditor) password() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.inForce["password"]
}
