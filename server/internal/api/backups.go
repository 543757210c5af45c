package api

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/internal/datadir"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

// maxManualBackups bounds what the API can put on the disk, since nothing deletes a backup that somebody has asked for.
const maxManualBackups = 30

type backup struct {
	Name      string    `json:"name"`
	Kind      string    `json:"kind"`
	At        time.Time `json:"at"`
	SizeBytes int64     `json:"size_bytes"`
}

func describeBackup(path string) backup {
	const timeLayout = "2006-01-02-150405-"
	b := backup{Name: filepath.Base(path)}
	b.Kind = strings.TrimSuffix(b.Name[len(timeLayout):], ".zip")
	b.At, _ = time.Parse(timeLayout, b.Name[:len(timeLayout)]) // a name that is no time leaves zero
	if info, err := os.Stat(path); err == nil {
		b.SizeBytes = info.Size()
	}
	return b
}

// backups are newest first.
func (a *api) backups() []backup {
	found := []backup{}
	if a.Storage.DataDir != "" {
		for _, path := range slices.Backward(datadir.Backups(a.Storage.DataDir)) {
			found = append(found, describeBackup(path))
		}
	}
	return found
}

func (a *api) listBackups(w http.ResponseWriter, _ *http.Request) error {
	return dashboard.Answer(w, http.StatusOK, map[string]any{"backups": a.backups()})
}

func (a *api) makeBackup(w http.ResponseWriter, r *http.Request) error {
	switch {
	case a.Node != nil:
		return errLobbyOnly
	case a.Storage.DataDir == "":
		return dashboard.Refuse(http.StatusConflict, "no_data_directory", "this server has no data directory, so there is nothing to back up")
	case !a.backingUp.TryLock():
		return dashboard.Refuse(http.StatusConflict, wire.ReasonBusy, "a backup is being made already")
	}
	defer a.backingUp.Unlock()
	if manual := slices.DeleteFunc(a.backups(), func(b backup) bool { return b.Kind != datadir.Manual }); len(manual) >= maxManualBackups {
		return dashboard.Refuse(http.StatusConflict, wire.ReasonTooMany, "there are %d manual backups; move some out of the folder backups in the data directory", len(manual))
	}
	path, err := datadir.BackUp(context.WithoutCancel(r.Context()), a.Storage.DataDir, datadir.Manual)
	if err != nil {
		return dashboard.Refuse(http.StatusInsufficientStorage, wire.ReasonNotSaved, "%v", err)
	}
	a.Stats.Log.Info().Str("backup", path).Msg("backup made")
	return dashboard.Answer(w, http.StatusCreated, describeBackup(path))
}
