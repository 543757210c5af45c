package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/battlesync/battlesync/internal/datadir"
)

// claimDataDir returns nil without a directory. It gives a battle node the first free folder of its own there, with whatever an earlier node has left in it.
func claimDataDir(config *Config) (*datadir.Lock, error) {
	if config.DataDir == "" {
		return nil, nil
	}
	if config.Cluster.Role != BattleRole {
		return datadir.Acquire(config.DataDir)
	}
	for shared, number := config.DataDir, 1; ; number++ {
		config.DataDir = filepath.Join(shared, fmt.Sprint("battle-node-", number))
		lock, err := datadir.Acquire(config.DataDir)
		if !errors.As(err, new(datadir.TakenError)) {
			return lock, err
		}
	}
}

// reclaimDataDir comes before the store writes its database into a directory that was deleted or replaced.
func (s *Server) reclaimDataDir() error {
	config := &s.config
	s.stats.notice("data_directory_lost").Str("data", config.DataDir).
		Msg("the data directory was deleted or replaced while the server ran; its database and keys are being written there again")
	if s.door == nil {
		return s.storage.lock.Renew()
	}
	return s.door.writeKeysBack(s.storage.lock, s.key)
}

func (s *Server) backUpBeforeMigration() error {
	path, err := datadir.BackUp(context.Background(), s.config.DataDir, datadir.BeforeMigration)
	if err != nil {
		return fmt.Errorf("it is from an older battlesync, and is not upgraded without a backup: %w", err)
	}
	s.config.Log.Info().Str("backup", path).Msg("upgrading the database")
	return nil
}

// backUpDaily runs until ctx ends. It looks every hour, so a backup that has failed is soon tried again.
func (s *Server) backUpDaily(ctx context.Context) {
	for ctx.Err() == nil {
		s.mendKeyFile()
		path, err := datadir.BackUpDaily(ctx, s.config.DataDir, s.config.Backups)
		if err != nil && ctx.Err() == nil {
			s.config.Log.Warn().Err(err).Msg("the daily backup has failed")
		} else if path != "" {
			s.config.Log.Info().Str("backup", path).Msg("daily backup made")
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Hour):
		}
	}
}

// mendKeyFile writes the server's key again if its file alone has been deleted or damaged.
func (s *Server) mendKeyFile() {
	if _, err := datadir.Fingerprint(s.config.DataDir); err != nil && s.storage.lock.IsHeld() {
		s.config.Log.Warn().Err(s.door.writeKeysBack(s.storage.lock, s.key)).Msg("the file of the server's key was deleted or damaged, and is written again")
	}
}
