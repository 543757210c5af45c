package server

import (
	"net/http"
	"strings"

	"github.com/battlesync/battlesync/server/internal/api"
	"github.com/battlesync/battlesync/server/internal/status"
)

// HTTPOptions set up a Handler. All are optional.
type HTTPOptions struct {
	// Token admits requests from other machines. With none, they are refused.
	Token string
	// Pprof serves Go's profiles.
	Pprof bool
	// Restart answers POST /api/restart, which is refused without it. It should call Suspend, or say why not.
	Restart func() error
	// Hold is called for PUT /api/hold with true, and for DELETE with false.
	Hold func(isHeld bool)
	// Settings answers /api/settings, which is refused without it. The battlesync command has one.
	Settings api.SettingsEditor
	// PublicLink is the page's address for other machines, from which links for watching are made.
	PublicLink string
	// These are only shown.
	Name, Version string
	// JoinStrings need only their addresses. They are shown with the present fingerprint and key. The default is the Invitation's.
	JoinStrings []string
}

// Handler returns the dashboard, its API and the metrics. It answers while Serve runs.
func (s *Server) Handler(options HTTPOptions) http.Handler {
	config := api.Config{
		Token: options.Token, Pprof: options.Pprof, Restart: options.Restart, Hold: options.Hold, Reach: s.reach, Lobby: s.lobby, Stats: s.stats, Storage: s.runner.Storage,
		Settings: options.Settings, PublicLink: options.PublicLink, Describe: func() *status.Status { return s.describe(&options) },
	}
	if s.node != nil {
		config.Node = s.node
	}
	return api.Handler(config)
}

func (s *Server) describe(options *HTTPOptions) *status.Status {
	c, d := &s.config, status.New()
	d.Name, d.Version, d.Started, d.Join = options.Name, options.Version, s.runner.Started.UTC(), []string{}
	d.Password, d.Admission, d.Mode, d.Recording, d.Role = s.Admission() == ByPassword, s.Admission(), c.Rules.Mode, c.Record, string(c.Cluster.Role)
	d.TickRateHz, d.BudgetKbps, d.UploadKbps, d.MaxPlayers = c.TickRateHz, max(c.BudgetKbps, 0), c.UploadKbps, c.MaxPlayers
	for _, given := range options.JoinStrings {
		address, _, _ := strings.Cut(given, "#")
		d.Join = append(d.Join, s.JoinString(address))
	}
	if d.Invitation = s.Invitation(); len(d.Join) > 0 {
		d.Invitation.Join = d.Join[0]
		return d
	}
	d.Join = append(d.Join, d.Invitation.Join)
	for _, way := range d.Invitation.Ways[1:] {
		if way.Kind == "own" {
			d.Join = append(d.Join, s.JoinString(way.Address))
		}
	}
	return d
}
