package scene

import (
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
)

// StoredResult is that of the Opening, with the cause of an interruption. Only the scene's goroutine may call it.
func (s *Scene) StoredResult(ended time.Time, result *wire.Result, playerIDs map[wire.ClientID]wire.PlayerID) store.Result {
	return s.Opening.StoredResult(ended, result, playerIDs).Because(s.Interruption())
}

// Interruption says why the battle is aborted, if it is. It is empty where that is not known, as when the last run of the server did it.
func (s *Scene) Interruption() (cause string) {
	switch {
	case s.battle == nil && s.failures > 0:
		return store.CauseFailure
	case s.battle == nil:
		return store.CauseNotResumed
	case s.abort.Load() != nil:
		return store.CauseAdmin
	case s.stopping != nil:
		return store.CauseShutdown
	case !s.awaitsReturnUntil.IsZero() && time.Now().After(s.awaitsReturnUntil):
		return store.CauseNobodyReturned
	}
	return ""
}
