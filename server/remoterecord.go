package server

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/cluster"
)

// remoteKind files the scenes on battle nodes among the store's records, by key, so that a restarted lobby takes them up again.
const remoteKind = "remote_scene"

type remoteRecord struct {
	campaign.SavedScene
	Key        string
	Opened     time.Time
	Node, Join string
	Abort      *wire.Side
	Sessions   map[wire.ClientID]sessionRecord
}

type sessionRecord struct {
	TokenHash []byte
	Restarts  int
}

func (r *remote) remember() {
	saved, running := r.fleet.campaign.Save(r.listing.ID)
	if r.saved = r.version; !running {
		r.forget()
		return
	}
	record := remoteRecord{saved, r.listing.Key, r.listing.Opened, r.node, r.join, r.abort, map[wire.ClientID]sessionRecord{}}
	for _, seat := range saved.Seats {
		record.Sessions[seat.ID.Client] = sessionRecord{r.fleet.sessions[seat.ID.Client].tokenHash[:], r.links[seat.ID].restarts}
	}
	data, _ := json.Marshal(record) // plain fields
	r.fleet.server.storage.writer.Keep(store.Record{Kind: remoteKind, Key: record.Key, Data: data})
}

func (r *remote) forget() {
	r.fleet.server.storage.writer.Keep(store.Record{Kind: remoteKind, Key: r.listing.Key})
}

// restore comes before any player. Those who had seats are then away, and resume with their old tokens.
func (f *fleet) restore(records []*remoteRecord) {
	for _, record := range records {
		record.Seats = slices.DeleteFunc(record.Seats, func(seat campaign.SavedSeat) bool {
			return f.sessions[seat.ID.Client] != nil || f.byPlayerID[seat.Player] != nil // it was moving between two scenes
		})
		f.campaign.Restore(time.Now(), record.SavedScene)
		listed := f.list(cluster.Opening{OpenScene: record.OpenScene, Key: record.Key, Opened: record.Opened})
		listed.site = f.open(listed)
		r := f.remotes[record.Key]
		r.node, r.join, r.placed, r.abort = record.Node, record.Join, true, record.Abort
		for _, seat := range record.Seats {
			kept := record.Sessions[seat.ID.Client]
			p := newSession(seat.Player)
			p.id = seat.ID.Client
			copy(p.tokenHash[:], kept.TokenHash)
			f.enrol(p)
			f.away[p], r.links[seat.ID], r.takenSeats = true, lobbyLink{true, kept.Restarts}, append(r.takenSeats, seat.ID)
		}
	}
	f.carryOut()
}
