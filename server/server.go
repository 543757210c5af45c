// Package server hosts battles on one UDP socket.
//
// One goroutine runs the lobby: it greets new connections and drives the campaign's
// rules. Each scene, a battle or a place, has a goroutine of its own, which owns its members' connections.
package server

import (
	"context"
	"crypto/sha256"
	"sync"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server/internal/campaign"
)

// Server is a battle server.
type Server struct {
	config   Config
	key      *netcode.Key
	password netcode.Password // nil if there is none
	endpoint *netcode.Endpoint
	stats    *recorder
	started  time.Time
	scenes   sync.WaitGroup
	storage  *storage
	// errands are run by the lobby's goroutine, until stopping is closed.
	errands  chan func(*lobby)
	stopping chan struct{}

	// The lobby goroutine's:
	campaign *campaign.Campaign
	bans     *banList
}

// New prepares a server on a socket, which is the server's to close unless New fails. Call Serve next.
func New(socket netcode.Socket, config Config) (_ *Server, err error) {
	config = config.withDefaults()
	if err := config.Check(); err != nil {
		return nil, err
	}
	places, err := loadWorld(config.WorldFile)
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, started: time.Now(), stats: newRecorder(config.Log), errands: make(chan func(*lobby)), stopping: make(chan struct{})}
	var records []campaign.Record
	if s.storage, records, err = openStorage(&config); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.storage.close()
		}
	}()
	if s.key, err = loadKey(config.DataDir); err != nil {
		return nil, err
	}
	if config.Password != "" {
		if s.password, err = netcode.StretchPassword(config.Password, s.key.Public()); err != nil {
			return nil, err
		}
	}
	if s.bans, err = loadBans(records); err != nil {
		return nil, err
	}
	secret := sha256.Sum256(append([]byte("battlesync campaign"), s.key.Secret()...))
	s.campaign, err = campaign.New(campaign.Setup{
		Secret: secret[:], World: places, ScenePlayers: config.Rules.MaxMembers, Spectators: config.Rules.MaxSpectators,
		LateJoin: config.Rules.LateJoin, DialogTimeout: config.DialogTimeout, EncounterTimeout: config.EncounterTimeout,
	}, records, time.Now())
	if err != nil {
		return nil, err
	}
	s.endpoint = netcode.NewEndpoint(socket, netcode.Config{Key: s.key, Timeout: config.Timeout, UploadKbps: config.UploadKbps})
	return s, nil
}

// Fingerprint returns what follows the # in this server's join strings.
func (s *Server) Fingerprint() string { return s.key.Public().Fingerprint() }

// Serve runs until ctx ends. It then says goodbye to every client, closes the socket and returns.
func (s *Server) Serve(ctx context.Context) {
	newLobby(s).run(ctx)
	s.scenes.Wait()
	s.endpoint.Close()
	s.storage.close()
}
