package storage

import (
	"context"
	"time"

	"github.com/battlesync/battlesync/internal/datadir"
	"github.com/battlesync/battlesync/internal/keys"
)

// KeyFileInterval is how often the admission key's file is read again.
const KeyFileInterval = 2 * time.Second

func (s *Storage) hasKeyFiles() bool { return s.DataDir != "" && !s.ForBattleNode }

// loadKeys gives a battle node a new key each time. The lobby vouches for it in each ticket, and a cloned disk then makes no twin.
func (s *Storage) loadKeys() (err error) {
	if !s.hasKeyFiles() {
		s.admissionKey.Store(new(keys.NewAdmissionKey()))
		s.Key, err = keys.NewKey()
		return err
	}
	s.Key, err = datadir.ServerKey(s.DataDir)
	if err != nil {
		return err
	}
	key, err := datadir.AdmissionKey(s.DataDir)
	s.admissionKey.Store(&key)
	return err
}

func (s *Storage) AdmissionKey() keys.AdmissionKey { return *s.admissionKey.Load() }

// RenewAdmissionKey keeps the old key if it fails.
func (s *Storage) RenewAdmissionKey() (err error) {
	s.renewing.Lock()
	defer s.renewing.Unlock()
	key := keys.NewAdmissionKey()
	if s.hasKeyFiles() {
		key, err = datadir.RenewAdmissionKey(s.DataDir)
	}
	if err == nil {
		s.admissionKey.Store(&key)
		s.stats.Log.Info().Msg("admission key renewed")
	}
	return err
}

// FollowKeyFile takes up a key that "battlesync renew-key" has written, until ctx ends. It takes none from
// a copy that has replaced the directory, since that may hold a key which the admin has revoked.
func (s *Storage) FollowKeyFile(ctx context.Context) {
	for s.hasKeyFiles() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(KeyFileInterval):
		}
		s.renewing.Lock()
		key, err := datadir.ReadAdmissionKey(s.DataDir)
		if err == nil && key != s.AdmissionKey() && s.lock.IsHeld() {
			s.admissionKey.Store(&key)
			s.stats.Log.Info().Msg("admission key renewed")
		}
		s.renewing.Unlock()
	}
}

// writeKeysBack renews the directory's lock too.
func (s *Storage) writeKeysBack() error {
	s.renewing.Lock()
	defer s.renewing.Unlock()
	if err := s.lock.Renew(); err != nil || !s.hasKeyFiles() {
		return err
	}
	return datadir.WriteKeysBack(s.DataDir, s.Key, s.AdmissionKey())
}

// mendKeyFile writes the server's key again if its file alone has been deleted or damaged.
func (s *Storage) mendKeyFile() {
	if _, err := datadir.Fingerprint(s.DataDir); err != nil && s.lock.IsHeld() {
		err = s.writeKeysBack()
		s.stats.Log.Warn().Err(err).Msg("the file of the server's key was deleted or damaged, and is written again")
	}
}
