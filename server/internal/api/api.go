// Package api answers the routes of docs/api.md.
package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/pprof"
	"strconv"
	"sync"
	"time"

	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/dashboard"
	"github.com/battlesync/battlesync/server/internal/lobby"
	"github.com/battlesync/battlesync/server/internal/reach"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/stats"
	"github.com/battlesync/battlesync/server/internal/status"
	"github.com/battlesync/battlesync/server/internal/storage"
)

// Config is what the API needs of its server.
type Config struct {
	Token string
	Pprof bool
	// PublicLink is the page's address for other machines, or empty.
	PublicLink string
	// Settings, Restart and Hold may be nil.
	Settings SettingsEditor
	Restart  func() error
	Hold     func(isHeld bool)
	Reach    *reach.Reach
	// A server has one of Lobby and Node.
	Lobby   *lobby.Lobby
	Node    BattleNode
	Stats   *stats.Recorder
	Storage *storage.Storage
	// Describe returns what of the status follows from the server's settings.
	Describe func() *status.Status
}

// BattleNode has scenes, and no lobby.
type BattleNode interface {
	AddStatus(*status.Status)
	// FindScene returns nil if neither the key nor the ID is known.
	FindScene(key string, id wire.BattleID) *scene.Scene
}

// api serves either the admin or the watchers. Each has streams of its own, so that watchers cannot use up the admin's.
type api struct {
	Config
	isForWatchers bool
	streams       dashboard.Streams
	replays       *replay.Catalogue
	watchToken    *dashboard.WatchToken
	backingUp     sync.Mutex
}

// Handler returns the dashboard, its API and the metrics.
func Handler(config Config) http.Handler {
	replays := &replay.Catalogue{Dir: config.Storage.ReplayDir(), Shelf: config.Storage.Replays}
	admin := &api{Config: config, replays: replays, streams: dashboard.Streams{Replays: replays}, watchToken: dashboard.LoadWatchToken(config.Storage.DataDir)}
	watchers := &api{Config: config, replays: replays, streams: dashboard.Streams{Replays: replays}, isForWatchers: true}
	return dashboard.Handler(dashboard.Access{
		Token: config.Token, Admin: admin.onlyIfMeant(admin.adminRoutes()),
		WatchToken: admin.watchToken, Watchers: watchers.watchingRoutes(refuseWatcher),
	})
}

// watchingRoutes change nothing. For watchers, each leaves out addresses, join strings and invite codes.
func (a *api) watchingRoutes(otherwise dashboard.Route) *http.ServeMux {
	mux := http.NewServeMux()
	for pattern, route := range map[string]dashboard.Route{
		"GET /api/status":               a.getStatus,
		"GET /api/battles/{id}/stream":  a.streamBattle,
		"GET /api/results":              a.listResults,
		"GET /api/results/{key}":        a.getResult,
		"GET /api/replays":              a.listReplays,
		"GET /api/replays/{key}/stream": a.onReplay(a.streams.Replay),
		"GET /api/replays/{key}/events": a.onReplay(a.streams.Events),
		"/":                             otherwise,
	} {
		mux.Handle(pattern, route)
	}
	return mux
}

func (a *api) adminRoutes() http.Handler {
	mux := a.watchingRoutes(noSuchRoute)
	for pattern, route := range map[string]dashboard.Route{
		"GET /healthz":                    a.getHealth,
		"GET /api/history":                a.getHistory,
		"GET /api/refusals":               a.getRefusals,
		"POST /api/battles":               a.createBattle,
		"POST /api/battles/{id}/end":      a.endBattle,
		"GET /api/results.csv":            a.exportResults,
		"GET /api/players":                a.listPlayers,
		"GET /api/players/{player}":       a.getPlayer,
		"POST /api/players/{player}/kick": a.kick,
		"GET /api/bans":                   a.listBans,
		"POST /api/bans":                  a.ban,
		"DELETE /api/bans/{player}":       a.unban,
		"POST /api/admission-key":         a.renewAdmissionKey,
		"POST /api/restart":               a.restart,
		"PUT /api/internet":               a.setInternet,
		"PUT /api/hold":                   a.hold,
		"DELETE /api/hold":                a.hold,
		"PUT /api/mode":                   a.setMode,
		"GET /api/settings":               a.getSettings,
		"PATCH /api/settings":             a.changeSettings,
		"GET /api/backups":                a.listBackups,
		"POST /api/backups":               a.makeBackup,
		"GET /api/watch-link":             a.getWatchLink,
		"PUT /api/watch-link":             a.makeWatchLink,
		"DELETE /api/watch-link":          a.revokeWatchLink,
		"GET /api/replays/{key}/file":     a.onReplay(getReplayFile),
		"PATCH /api/replays/{key}":        a.onReplay(a.keepReplay),
		"DELETE /api/replays/{key}":       a.onReplay(a.deleteReplay),
	} {
		mux.Handle(pattern, route)
	}
	mux.Handle("GET /metrics", a.metricsHandler())
	if a.Pprof {
		for path, handler := range map[string]http.HandlerFunc{"": pprof.Index, "profile": pprof.Profile, "symbol": pprof.Symbol, "trace": pprof.Trace} {
			mux.Handle("/debug/pprof/"+path, handler) // without cmdline, which may have the password
		}
	}
	return mux
}

// onlyIfMeant refuses a request that names another server, as a program does that has found this port in a stale file.
func (a *api) onlyIfMeant(next http.Handler) http.Handler {
	own := a.Storage.Key.Public().Fingerprint()
	return dashboard.Route(func(w http.ResponseWriter, r *http.Request) error {
		if cmp.Or(r.Header.Get("Battlesync-Fingerprint"), own) != own {
			return dashboard.Refuse(http.StatusConflict, "wrong_server", "another server has this port now")
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

func noSuchRoute(_ http.ResponseWriter, r *http.Request) error {
	return dashboard.Refuse(http.StatusNotFound, "no_such_route", "there is no route for %s at that path", r.Method)
}

var errLobbyOnly = dashboard.Refuse(http.StatusConflict, "lobby_only", "this is a battle node; do that on its lobby node")

// callLobby runs a function on the lobby's goroutine, and turns its error into an answer.
func (a *api) callLobby(r *http.Request, call func() error) error {
	const patience = 5 * time.Second
	if a.Lobby == nil {
		return errLobbyOnly
	}
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	err := a.Lobby.Call(ctx, call)
	switch refusal, refused := errors.AsType[*lobby.Refusal](err); {
	case refused:
		statuses := map[wire.Reason]int{wire.ReasonNoCapacity: http.StatusServiceUnavailable, wire.ReasonMalformed: http.StatusBadRequest}
		return dashboard.Refuse(cmp.Or(statuses[refusal.Reason], http.StatusConflict), refusal.Reason, "%v", err)
	case errors.Is(err, lobby.ErrPanicked):
		return dashboard.Refuse(http.StatusInternalServerError, wire.ReasonServerError, "%v", err)
	case errors.Is(err, lobby.ErrStopping):
		return dashboard.Refuse(http.StatusServiceUnavailable, wire.ReasonShutdown, "%v", err)
	case err != nil && errors.Is(err, ctx.Err()):
		return dashboard.Refuse(http.StatusServiceUnavailable, wire.ReasonBusy, "the server does not answer")
	}
	return err
}

// act is callLobby for a route that answers with nothing.
func (a *api) act(w http.ResponseWriter, r *http.Request, call func() error) error {
	if err := a.callLobby(r, call); err != nil {
		return err
	}
	return dashboard.Answer(w, http.StatusNoContent, nil)
}

// numberIn returns 0, which names nothing, for what is no number.
func numberIn(r *http.Request, name string) uint32 {
	number, err := strconv.ParseUint(r.PathValue(name), 10, 32)
	if err != nil {
		return 0
	}
	return uint32(number)
}

// list returns a copy that is not null in JSON.
func list[T any](items []T) []T { return append([]T{}, items...) }
