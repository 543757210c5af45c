package server

import (
	"context"
	"errors"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/wire"
)

// What can be changed while a server serves. Any goroutine may call these.

var errNoLobby = errors.New("a battle node takes that from its lobby node")

func admissionOf(password string, open bool) Admission {
	switch {
	case password != "":
		return ByPassword
	case open:
		return Open
	}
	return ByKey
}

// Admission returns who can join.
func (s *Server) Admission() Admission { return *s.admission.Load() }

// SetAdmission replaces the Password and Open of the Config. Players who are here stay.
func (s *Server) SetAdmission(ctx context.Context, password string, open bool) (err error) {
	if s.lobby == nil {
		return errNoLobby
	}
	policy := admissionOf(password, open)
	var stretched keys.Password
	if policy == ByPassword {
		stretched, err = keys.StretchPassword(password, s.runner.Storage.Key.Public())
		if err != nil {
			return err
		}
	}
	return s.lobby.Call(ctx, func() error {
		s.lobby.Door.Policy, s.lobby.Door.Password = policy, stretched
		s.admission.Store(&policy)
		return nil
	})
}

// SetMode applies to running battles too.
func (s *Server) SetMode(ctx context.Context, mode battle.Mode) error {
	rules := *s.config.Rules
	rules.Mode = mode
	if err := rules.Check(); err != nil {
		return err
	}
	if s.lobby == nil {
		return errNoLobby
	}
	return s.lobby.Call(ctx, func() error { s.lobby.SetMode(mode); return nil })
}

// SetInternet has the router asked to map the port, or its mapping removed.
func (s *Server) SetInternet(on bool) { s.reach.SetInternet(on) }

// MarkAsDemo names a player as one of the demo's bots. The results of its battles are kept apart, and only until the server stops.
func (s *Server) MarkAsDemo(player wire.PlayerID) { s.stats.Players.MarkAsDemo(player) }
