package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/pprof"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

// HTTPOptions set up a Handler. All are optional.
type HTTPOptions struct {
	// Token admits requests from other machines. With none, they are refused.
	Token string
	// Pprof serves Go's profiles.
	Pprof bool
	// These are only shown.
	Name, Version string
	// JoinStrings need only their addresses. They are shown with the present fingerprint and key.
	JoinStrings []string
}

// api answers the routes of docs/api.md.
type api struct {
	*Server
	HTTPOptions
	streams dashboard.Streams
	replays replay.Catalogue
}

// Handler returns the dashboard, its API and the metrics. It answers while Serve runs.
func (s *Server) Handler(options HTTPOptions) http.Handler {
	a := &api{Server: s, HTTPOptions: options, replays: replay.Catalogue{Shelf: s.storage.replays}}
	if s.config.DataDir != "" {
		a.replays.Dir = filepath.Join(s.config.DataDir, replay.DirName)
	}
	mux := http.NewServeMux()
	for pattern, route := range map[string]dashboard.Route{
		"GET /healthz":                    a.getHealth,
		"GET /api/status":                 a.getStatus,
		"GET /api/history":                a.getHistory,
		"GET /api/refusals":               a.getRefusals,
		"POST /api/battles":               a.createBattle,
		"GET /api/battles/{id}/stream":    a.streamBattle,
		"POST /api/battles/{id}/end":      a.endBattle,
		"GET /api/results":                a.listResults,
		"GET /api/results/{key}":          a.getResult,
		"POST /api/players/{client}/kick": a.kick,
		"GET /api/bans":                   a.listBans,
		"POST /api/bans":                  a.ban,
		"DELETE /api/bans/{player}":       a.unban,
		"POST /api/admission-key":         a.renewAdmissionKey,
		"PUT /api/mode":                   a.setMode,
		"GET /api/replays":                a.listReplays,
		"GET /api/replays/{key}/stream":   a.streamReplay,
		"GET /api/replays/{key}/file":     a.getReplayFile,
		"/":                               noSuchRoute,
	} {
		mux.Handle(pattern, route)
	}
	mux.Handle("GET /metrics", s.metricsHandler())
	if options.Pprof {
		for path, handler := range map[string]http.HandlerFunc{"": pprof.Index, "profile": pprof.Profile, "symbol": pprof.Symbol, "trace": pprof.Trace} {
			mux.Handle("/debug/pprof/"+path, handler) // without cmdline, which may have the password
		}
	}
	return dashboard.Handler(mux, options.Token)
}

func noSuchRoute(_ http.ResponseWriter, r *http.Request) error {
	return dashboard.Refuse(http.StatusNotFound, "no_such_route", "there is no route for %s at that path", r.Method)
}

var errLobbyOnly = dashboard.Refuse(http.StatusConflict, "lobby_only", "this is a battle node; do that on its lobby node")

// ask runs an errand on the lobby's goroutine, and waits for it.
func (a *api) ask(r *http.Request, errand func(*lobby) error) error {
	const patience = 5 * time.Second
	if a.node != nil {
		return errLobbyOnly
	}
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	outcome := make(chan error, 1)
	select {
	case a.errands <- func(l *lobby) {
		err := dashboard.Refuse(http.StatusInternalServerError, wire.ReasonServerError, serverErrorDetail) // unless it returns
		defer func() { outcome <- err }()
		err = errand(l)
	}:
		return <-outcome
	case <-a.stopping:
		return dashboard.Refuse(http.StatusServiceUnavailable, wire.ReasonShutdown, "the server is stopping")
	case <-ctx.Done():
		return dashboard.Refuse(http.StatusServiceUnavailable, wire.ReasonBusy, "the server does not answer")
	}
}

// act is ask for a route that answers with nothing.
func (a *api) act(w http.ResponseWriter, r *http.Request, errand func(*lobby) error) error {
	if err := a.ask(r, errand); err != nil {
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

func (a *api) getHealth(w http.ResponseWriter, r *http.Request) error {
	if a.node != nil {
		a.node.entry() // which waits if the node is stuck
	} else if err := a.ask(r, func(*lobby) error { return nil }); err != nil {
		return err
	}
	if unsaved := a.storage.writer.Unsaved(); unsaved.Cause != "" {
		return dashboard.Answer(w, http.StatusServiceUnavailable, map[string]any{
			"ok": false, "reason": wire.ReasonNotSaved, "unsaved": unsaved,
			"detail": fmt.Sprintf("%s; %d results and %d campaign records are unsaved", unsaved.Cause, unsaved.Results, unsaved.Records),
		})
	}
	return dashboard.Answer(w, http.StatusOK, map[string]bool{"ok": true})
}

func (a *api) getStatus(w http.ResponseWriter, r *http.Request) error {
	var s *status
	if a.node != nil {
		s = a.node.status()
	} else if err := a.ask(r, func(l *lobby) error { s = l.status(); return nil }); err != nil {
		return err
	}
	s.Name, s.Version, s.Join = a.Name, a.Version, a.joinStrings()
	return dashboard.Answer(w, http.StatusOK, s)
}

func (a *api) joinStrings() []string {
	joins := []string{}
	for _, given := range a.JoinStrings {
		address, _, _ := strings.Cut(given, "#")
		joins = append(joins, a.JoinString(address))
	}
	return joins
}

func (a *api) getHistory(w http.ResponseWriter, r *http.Request) error {
	since, err := time.Parse(time.RFC3339, cmp.Or(r.URL.Query().Get("since"), "2000-01-01T00:00:00Z"))
	if err != nil {
		return dashboard.Malformed("since must be a time such as a sample's at")
	}
	samples, _ := a.stats.past()
	samples = slices.DeleteFunc(samples, func(s sample) bool { return !s.At.After(since) })
	return dashboard.Answer(w, http.StatusOK, map[string]any{"samples": samples})
}

func (a *api) getRefusals(w http.ResponseWriter, _ *http.Request) error {
	stats := a.Stats()
	_, recent := a.stats.past()
	return dashboard.Answer(w, http.StatusOK, map[string]any{"counts": stats.Refusals, "drops": stats.Drops, "recent": recent})
}
