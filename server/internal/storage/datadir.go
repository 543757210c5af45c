package storage

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/battlesync/battlesync/internal/datadir"
)

// lockDataDir gives a battle node the first free folder of its own there, with whatever an earlier node has left in it.
func (s *Storage) lockDataDir() (err error) {
	if !s.ForBattleNode {
		s.lock, err = datadir.Acquire(s.DataDir)
		return err
	}
	for shared, number := s.DataDir, 1; ; number++ {
		s.DataDir = filepath.Join(shared, fmt.Sprint("battle-node-", number))
		s.lock, err = datadir.Acquire(s.DataDir)
		if !errors.As(err, new(datadir.TakenError)) {
			return err
		}
	}
}

// reclaimDataDir comes before the store writes its database into a directory that was deleted or replaced.
func (s *Storage) reclaimDataDir() error {
	s.stats.Warn("data_directory_lost").Str("data", s.DataDir).
		Msg("the data directory was deleted or replaced while the server ran; its database and keys are being written there again")
	return s.writeKeysBack()
}

func (s *Storage) backUpBeforeMigration() error {
	path, err := datadir.BackUp(context.Background(), s.DataDir, datadir.BeforeMigration)
	if err != nil {
		return fmt.Errorf("it is from an older battlesync, and is not upgraded without a backup: %w", err)
	}
	s.stats.Log.Info().Str("backup", path).Msg("upgrading the database")
	return nil
}

// BackUpDaily runs until ctx ends. It looks every hour, so a backup that has failed is soon tried again.
func (s *Storage) BackUpDaily(ctx context.Context) {
	for s.hasKeyFiles() && s.Backups > 0 && ctx.Err() == nil {
		s.mendKeyFile()
		path, err := datadir.BackUpDaily(ctx, s.DataDir, s.Backups)
		if err != nil && ctx.Err() == nil {
			s.stats.Log.Warn().Err(err).Msg("the daily backup has failed")
		} else if path != "" {
			s.stats.Log.Info().Str("backup", path).Msg("daily backup made")
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Hour):
		}
	}
}
