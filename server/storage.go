package server

import (
	"crypto/rand"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/store"
)

// storage is the way from the scenes and the lobby to the store.
type storage struct {
	records *store.Keeper
	store   *store.Store // nil without a data directory
	writer  *store.Writer
	log     zerolog.Logger
}

// openStorage also returns the campaign's records.
func openStorage(config *Config) (r *storage, kept []campaign.Record, err error) {
	r, save, saveRecords := &storage{log: config.Log}, config.save, func([]store.Record) error { return nil }
	if save == nil {
		save = func(store.Result) error { return nil }
	}
	if config.DataDir != "" {
		if r.store, err = store.Open(config.DataDir); err != nil {
			return nil, nil, err
		}
		records, err := r.store.Records()
		if err != nil {
			return nil, nil, errors.Join(err, r.store.Close())
		}
		for _, record := range records {
			kept = append(kept, campaign.Record(record))
		}
		save, saveRecords = r.store.Save, r.store.SaveRecords
	}
	r.writer, r.records = store.NewWriter(save, config.Log), store.NewKeeper(saveRecords, config.Log)
	return r, kept, nil
}

func (r *storage) close() {
	r.records.Close()
	if r.writer.Close(); r.store != nil {
		if err := r.store.Close(); err != nil {
			r.log.Error().Err(err).Msg("the store did not close cleanly")
		}
	}
}

// keep starts storing a scene's result. The channel gets the outcome of the first attempt.
func (r *storage) keep(s *scene, result *wire.Result) <-chan error {
	record := store.Result{
		Key: rand.Text(), Battle: uint32(s.ID), Lobby: s.Lobby, Location: s.Location, Scene: s.Scene,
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
