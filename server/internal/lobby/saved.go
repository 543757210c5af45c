package lobby

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
)

// The lobby keeps its sessions and scenes among the store's records, so that they outlast a crash. Fields are only ever added.
const (
	sceneKind   = "remote_scene" // by key, wherever it runs
	sessionKind = "session"      // by client ID
	numbersKind = "numbers"      // one, under its kind
)

// commitPatience is how long a player's news waits for the disk to have what it tells of.
const commitPatience = 400 * time.Millisecond

// SavedScene is the record of one.
type SavedScene struct {
	campaign.SavedScene
	Key    string
	Opened time.Time
	Abort  *wire.Side
	Placement
	// Sessions is only in the records of version 1, which has none of their own.
	Sessions map[wire.ClientID]savedToken `json:",omitempty"`
}

type savedToken struct {
	TokenHash []byte
	Restarts  int
}

type savedSession struct {
	campaign.SavedPlayer
	savedToken
	// ResultKey is that of its Outcome.
	ResultKey string `json:",omitempty"`
}

type recordKey struct{ kind, key string }

// archive is what the lobby has stored of that. It is nil without a data directory, and once a lobby that will be back has said its goodbyes.
type archive struct {
	stored  map[recordKey][]byte
	numbers campaign.Numbers
	batch   []store.Record
}

// put takes nil to delete the record.
func (a *archive) put(kind, key string, value any) {
	var data []byte
	if value != nil {
		data, _ = json.Marshal(value) // plain fields
	}
	id := recordKey{kind, key}
	if bytes.Equal(data, a.stored[id]) {
		return
	}
	a.stored[id], a.batch = data, append(a.batch, store.Record{Kind: kind, Key: key, Data: data})
	if data == nil {
		delete(a.stored, id)
	}
}

// saveScene notes a scene as it is now, for the next save.
func (l *Lobby) saveScene(listed *Listing) {
	if l.archive == nil {
		return
	}
	saved, running := l.Campaign.Save(listed.ID)
	if running {
		l.archive.put(sceneKind, listed.Key, SavedScene{SavedScene: saved, Key: listed.Key, Opened: listed.Opened, Abort: listed.abort, Placement: listed.Placement})
	} else {
		l.archive.put(sceneKind, listed.Key, nil)
	}
}

// saveNumbers comes before any commit that has a new one.
func (l *Lobby) saveNumbers() {
	if a, numbers := l.archive, l.Campaign.Numbers(); a != nil && numbers != a.numbers {
		a.numbers = numbers
		data, _ := json.Marshal(numbers) // plain fields
		a.stored[recordKey{numbersKind, numbersKind}] = data
		l.Runner.Storage.Writer.Keep(store.Record{Kind: numbersKind, Key: numbersKind, Data: data})
	}
}

// save commits all that has changed as one, and holds back what those players are told until it is on the disk.
func (l *Lobby) save() {
	a, touched := l.archive, l.Campaign.TakeTouched()
	if a == nil {
		return
	}
	var told []*guest
	for _, id := range touched {
		saved, present := l.Campaign.SavePlayer(id)
		p := l.sessions[id]
		if !present || p == nil {
			a.put(sessionKind, fmt.Sprint(id), nil)
			continue
		}
		if saved.Outcome == nil {
			p.resultKey = ""
		}
		a.put(sessionKind, fmt.Sprint(id), savedSession{saved, savedToken{p.tokenHash[:], p.restarts}, p.resultKey})
		if p.guest != nil {
			told = append(told, p.guest)
		}
	}
	if len(a.batch) == 0 {
		return
	}
	writer := l.Runner.Storage.Writer
	writer.Keep(a.batch...)
	a.batch = nil
	for _, g := range told {
		if g.commits == 0 {
			g.heldUntil = time.Now().Add(commitPatience)
		}
		g.commits++
	}
	writer.Commit(nil, func(error) { // after a failure the records are tried again, and the players go on
		l.notices.Post(func() {
			for _, g := range told {
				g.commits--
				l.guests.move(g, 0)
			}
		})
	})
}

// Finish follows Run and the end of the scenes. Unless the server is to be back, its sessions end here.
func (l *Lobby) Finish() {
	if a := l.archive; a != nil {
		for id := range a.stored {
			a.put(id.kind, id.key, nil)
		}
		l.Runner.Storage.Writer.Keep(a.batch...)
	}
}
