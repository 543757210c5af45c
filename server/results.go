package server

import (
	"crypto/rand"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/store"
)

// results is the way from the scenes to the store.
type results struct {
	store  *store.Store // nil without a data directory
	writer *store.Writer
	log    zerolog.Logger
}

func openResults(config *Config) (r *results, err error) {
	r, save := &results{log: config.Log}, config.save
	if save == nil {
		save = func(store.Result) error { return nil }
	}
	if config.DataDir != "" {
		if r.store, err = store.Open(config.DataDir); err != nil {
			return nil, err
		}
		save = r.store.Save
	}
	r.writer = store.NewWriter(save, config.Log)
	return r, nil
}

func (r *results) close() {
	if r.writer.Close(); r.store != nil {
		if err := r.store.Close(); err != nil {
			r.log.Error().Err(err).Msg("the store did not close cleanly")
		}
	}
}

// keep starts storing a scene's result. The channel gets the outcome of the first attempt.
func (r *results) keep(s *scene, result *wire.Result) <-chan error {
	record := store.Result{
		Key: rand.Text(), Battle: uint32(s.id), Location: s.location, Scene: s.sceneID,
		Started: s.opened, Ended: time.Now(), Reason: string(result.Reason),
	}
	if result.Winner != wire.NoSide {
		record.Winner = result.Winner.String()
	}
	for _, p := range result.Players {
		record.Players = append(record.Players, store.Player{
			Client: uint32(p.ID), Name: p.Name, Side: p.Side.String(), Presence: p.Presence.String(), Kills: int64(p.Kills), Damage: p.Damage,
		})
	}
	for _, p := range result.Parties {
		party := store.Party{Party: uint32(p.Party), Name: p.Name, Client: uint32(p.Player), Side: p.Side.String(), Reserves: int64(p.Reserves)}
		for _, t := range p.Troops {
			party.Troops = append(party.Troops, store.Troop{
				Troop: t.Troop, Survivors: int64(t.Survivors), Killed: int64(t.Killed), Wounded: int64(t.Wounded), Routed: int64(t.Routed),
			})
		}
		record.Parties = append(record.Parties, party)
	}
	return r.writer.Write(record)
}
