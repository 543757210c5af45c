package lobby

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/storage"
)

// Restore takes up the sessions and scenes of an earlier run, before Run. Its players are then away, and resume with their old tokens.
// A record that is damaged costs only its own session or scene.
func (l *Lobby) Restore(records []store.Record) {
	if l.Runner.Storage.DataDir == "" {
		return
	}
	l.archive = &archive{stored: map[recordKey][]byte{}}
	scenes, sessions := decode[SavedScene](l, records, sceneKind), decode[savedSession](l, records, sessionKind)
	for _, numbers := range decode[campaign.Numbers](l, records, numbersKind) {
		l.Campaign.SkipTo(*numbers)
	}
	l.salvageOrphans(scenes)
	for _, saved := range scenes {
		sessions = append(sessions, saved.sessionsOfVersion1()...)
	}
	slices.SortStableFunc(sessions, func(a, b *savedSession) int {
		return cmp.Or(cmp.Compare(a.order(), b.order()), cmp.Compare(a.Client, b.Client))
	})
	for _, saved := range sessions {
		l.restoreSession(saved)
	}
	for _, saved := range scenes {
		l.restoreScene(saved)
	}
	for _, p := range l.sessions {
		l.EnforceBan(p.playerID)
	}
}

// decode notes each record as stored, and deletes those that make no sense.
func decode[T any](l *Lobby, records []store.Record, kind string) (values []*T) {
	for _, record := range records {
		if record.Kind != kind {
			continue
		}
		l.archive.stored[recordKey{kind, record.Key}] = record.Data
		decoded, err := storage.DecodeRecords[T]([]store.Record{record}, kind)
		if err != nil {
			l.Stats.Log.Error().Err(errors.Unwrap(err)).Str("kind", kind).Str("key", record.Key).Msg("a record of what was under way is damaged, and is dropped")
			l.archive.put(kind, record.Key, nil)
		}
		values = append(values, decoded...)
	}
	return values
}

// order puts the openers of encounters first.
func (s *savedSession) order() int {
	if s.Encounter != nil && s.Encounter.Meeting != nil {
		return 0
	}
	return 1
}

func (s *SavedScene) sessionsOfVersion1() (sessions []*savedSession) {
	for _, seat := range s.Seats {
		if token, has := s.Sessions[seat.ID.Client]; has {
			player := campaign.SavedPlayer{Client: seat.ID.Client, Player: seat.Player, Name: seat.Member.Name, Lobby: s.Lobby, ClaimMs: seat.ClaimMs}
			sessions = append(sessions, &savedSession{SavedPlayer: player, savedToken: token})
		}
	}
	return sessions
}

func (l *Lobby) restoreSession(saved *savedSession) {
	if l.sessions[saved.Client] != nil || l.byPlayerID[saved.Player] != nil {
		return
	}
	p := &session{id: saved.Client, playerID: saved.Player, restarts: saved.Restarts, resultKey: saved.ResultKey, forgetAt: time.Now().Add(l.Scenes.Grace)}
	copy(p.tokenHash[:], saved.TokenHash)
	l.enrol(p)
	l.away[p] = true
	l.Campaign.RestorePlayer(time.Now(), saved.SavedPlayer, l.storedResult(saved.ResultKey))
}

// storedResult returns nil for none.
func (l *Lobby) storedResult(key string) *wire.Result {
	if key == "" {
		return nil
	}
	stored, err := l.Runner.Storage.FindResult(key)
	if err != nil {
		l.Stats.Log.Error().Err(err).Str("key", key).Msg("cannot look a result up")
	}
	if stored == nil {
		return nil
	}
	return scene.ToldResult(stored)
}

func (l *Lobby) restoreScene(saved *SavedScene) {
	l.Campaign.Restore(time.Now(), saved.SavedScene)
	listed := l.newListing(scene.Opening{OpenScene: saved.OpenScene, Key: saved.Key, Opened: saved.Opened})
	listed.abort, listed.Placement, listed.Resumes = saved.Abort, saved.Placement, true
	if result := l.storedResult(saved.Key); result != nil {
		l.EndScene(saved.ID, result)
		return
	}
	l.open(listed)
}

// salvageOrphans deletes the journals that no scene will resume from. A battle that has only its journal, as after a backup was brought back, gets its result first.
func (l *Lobby) salvageOrphans(scenes []*SavedScene) {
	disk := l.Runner.Storage
	keys, err := journal.Keys(disk.JournalDir())
	if err != nil {
		l.Stats.Log.Error().Err(err).Msg("cannot list the records of running battles")
	}
	for _, key := range keys {
		hasResult := l.storedResult(key) != nil
		if !hasResult && !l.isCluster && slices.ContainsFunc(scenes, func(s *SavedScene) bool { return s.Key == key }) {
			continue
		}
		files := disk.OpenJournal(key)
		remains, isSpent := scene.Salvage(files), true
		if remains != nil && !hasResult {
			isSpent = <-disk.Writer.Save(remains.StoredResult(time.Now(), remains.Result, remains.PlayerIDs).Because(store.CauseNotResumed)) == nil
		}
		files.Close(isSpent)
	}
}
