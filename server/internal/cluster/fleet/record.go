package fleet

import (
	"encoding/json"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/server/internal/lobby"
)

// remoteKind files the scenes on battle nodes among the store's records, by key, so that a restarted lobby takes them up again.
const remoteKind = "remote_scene"

// Record is a scene that runs on a node, as the lobby stores it.
type Record struct {
	lobby.SavedScene
	Node, Join string
}

func (r *remote) remember() {
	r.saved = r.version
	saved, running := r.fleet.lobby.Save(r.listing)
	if !running {
		r.forget()
		return
	}
	data, _ := json.Marshal(Record{saved, r.node, r.join}) // plain fields
	r.fleet.writer.Keep(store.Record{Kind: remoteKind, Key: saved.Key, Data: data})
}

func (r *remote) forget() { r.fleet.writer.Keep(store.Record{Kind: remoteKind, Key: r.listing.Key}) }

func (f *Fleet) restore(record *Record) {
	r := f.remotes[f.lobby.Restore(&record.SavedScene).Key]
	r.node, r.join, r.assigned = record.Node, record.Join, true
	for _, seat := range record.Seats {
		r.takenSeats = append(r.takenSeats, seat.ID)
	}
}
