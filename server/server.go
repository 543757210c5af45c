// Package server hosts battles on one UDP socket.
//
// One goroutine runs the lobby: it greets new connections and drives the campaign's
// rules. Each scene, a battle or a place, has a goroutine of its own, which owns its members' connections.
package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/battlesync/battlesync/internal/datadir"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/cluster"
	atlas "github.com/battlesync/battlesync/server/internal/world"
)

// Server is a battle server.
type Server struct {
	config    Config
	key       *netcode.Key
	door      *door // nil on a battle node
	endpoint  *netcode.Endpoint
	stats     *recorder
	news      *logBudget
	uploadLog uploadLog
	memory    memoryGuard
	started   time.Time
	scenes    sync.WaitGroup
	storage   *storage
	link      *cluster.Link // nil without a role
	// errands are run by the lobby's goroutine, until stopping is closed.
	errands  chan func(*lobby)
	stopping chan struct{}
	// A server has one of the two.
	lobby *lobby
	node  *node
}

// New prepares a server on a socket, which is the server's to close unless New fails. Call Serve next.
func New(socket netcode.Socket, config Config) (_ *Server, err error) {
	config = config.withDefaults()
	if err := config.Check(); err != nil {
		return nil, err
	}
	if err := config.Cluster.advertiseSocket(socket.LocalAddr()); err != nil {
		return nil, err
	}
	places, err := loadWorld(config.WorldFile)
	if err != nil {
		return nil, err
	}
	news := newLogBudget()
	config.Log = config.Log.Sample(news)
	s := &Server{config: config, news: news, started: time.Now(), storage: &storage{}, stats: newRecorder(config.Log), errands: make(chan func(*lobby)), stopping: make(chan struct{})}
	defer func() {
		if err != nil {
			s.storage.close()
		}
	}()
	records, err := s.openDataDir(socket)
	if err != nil {
		return nil, err
	}
	if config.Cluster.Role == BattleRole {
		err = s.prepareNode(records)
	} else {
		err = s.prepareLobby(places, records)
	}
	if err != nil {
		return nil, err
	}
	s.endpoint = netcode.NewEndpoint(socket, netcode.Config{Key: s.key, Timeout: config.Timeout, UploadKbps: config.UploadKbps})
	return s, nil
}

// openDataDir settles the keys before it opens the database, and returns the campaign's records.
func (s *Server) openDataDir(socket netcode.Socket) (records []campaign.Record, err error) {
	config := &s.config
	if config.Record && config.DataDir == "" {
		return nil, errors.New("recording needs a data directory")
	}
	s.storage.lock, err = claimDataDir(config)
	if err != nil {
		return nil, err
	}
	// A battle node makes a new key each time: the lobby vouches for it in each ticket, and a cloned disk then makes no twin.
	if config.Cluster.Role == BattleRole || config.DataDir == "" {
		s.key, err = netcode.NewKey()
	} else {
		s.key, err = datadir.ServerKey(config.DataDir)
	}
	if err == nil && config.Cluster.Role != BattleRole {
		s.door, err = newDoor(config, s.key, socket)
	}
	if err != nil {
		return nil, err
	}
	return s.storage.open(config, store.Hooks{BeforeMigration: s.backUpBeforeMigration, Reclaim: s.reclaimDataDir})
}

func (s *Server) prepareNode(records []campaign.Record) (err error) {
	unsent, err := decodeRecords[cluster.Outcome](records, unsentKind)
	if err != nil {
		return err
	}
	if s.link, err = cluster.Connect(s.config.Cluster.access(), "battlesync battle node", s.config.Log); err != nil {
		return err
	}
	s.node = newNode(s, unsent)
	return nil
}

func (s *Server) prepareLobby(places *atlas.World, records []campaign.Record) (err error) {
	config := &s.config
	if s.lobby, err = newLobby(s, places, records); err != nil || config.Cluster.Role != LobbyRole {
		return err
	}
	running, err := decodeRecords[remoteRecord](records, remoteKind)
	if err != nil {
		return err
	}
	if s.link, err = cluster.Connect(config.Cluster.access(), "battlesync lobby node", config.Log); err != nil {
		return err
	}
	s.lobby.fleet = newFleet(s.lobby)
	s.lobby.placement = s.lobby.fleet
	s.lobby.fleet.restore(running)
	return nil
}

// Fingerprint identifies this server's key. It is no secret.
func (s *Server) Fingerprint() string { return s.key.Public().Fingerprint() }

// Serve runs until ctx ends. It then ends its battles as aborted, says goodbye to every client, closes the socket and returns.
// A battle node drains first, and a lobby node leaves its scenes running.
func (s *Server) Serve(ctx context.Context) {
	stopChores := s.startChores(ctx)
	if s.node != nil {
		s.node.run(ctx)
	} else {
		s.lobby.run(ctx)
	}
	s.scenes.Wait()
	stopChores()
	if s.link != nil {
		s.link.Close()
	}
	s.endpoint.Close()
	s.storage.close()
}

// startChores starts what runs in the background for as long as the server does, which may be long after ctx has ended.
func (s *Server) startChores(ctx context.Context) (stop func()) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	var chores sync.WaitGroup
	if s.config.MaxMemoryMB > 0 {
		chores.Go(func() { s.guardMemory(life) })
	}
	hasKeyFiles := s.door != nil && s.config.DataDir != ""
	if hasKeyFiles {
		chores.Go(func() { s.door.followKeyFile(life, s.storage.lock, s.config.Log) })
	}
	if hasKeyFiles && s.config.Backups > 0 {
		chores.Go(func() { s.backUpDaily(life) })
	}
	return func() {
		end()
		chores.Wait()
	}
}

func (s *Server) endSecond(agents int) {
	if lines := s.news.leftOut.Swap(0); lines > 0 {
		s.config.Log.Warn().Uint64("lines", lines).Msg("too many players and scenes come and go to log them all")
	}
	s.uploadLog.observe(s.endpoint.FoundUploadKbps(), &s.config.Log)
	sentBytes, receivedBytes := s.endpoint.Bytes()
	s.stats.endSecond(sentBytes, receivedBytes, agents)
}
