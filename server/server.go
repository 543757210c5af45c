// Package server runs battles on one UDP socket. It only wires together the packages below it.
//
// One goroutine runs the lobby: it greets new connections and drives the campaign's
// rules. Each scene, a battle or a place, has a goroutine of its own, which owns its members' connections.
package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/cluster/fleet"
	"github.com/battlesync/battlesync/server/internal/cluster/node"
	"github.com/battlesync/battlesync/server/internal/lobby"
	"github.com/battlesync/battlesync/server/internal/reach"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/stats"
	"github.com/battlesync/battlesync/server/internal/storage"
	"github.com/battlesync/battlesync/server/internal/world"
)

// Server is a battle server.
type Server struct {
	config Config
	stats  *stats.Recorder
	runner *scene.Runner
	reach  *reach.Reach
	// A battle node has node, and any other server lobby. A lobby node also has fleet.
	lobby *lobby.Lobby
	fleet *fleet.Fleet
	node  *node.Node

	admission atomic.Pointer[Admission]
	suspended context.Context
	suspend   context.CancelFunc
}

// New prepares a server on a socket, which is the server's to close unless New fails. Call Serve next.
func New(socket netcode.Socket, config Config) (*Server, error) {
	config = config.withDefaults()
	if err := config.Check(); err != nil {
		return nil, err
	}
	if err := config.Cluster.advertiseSocket(socket.LocalAddr()); err != nil {
		return nil, err
	}
	places, err := world.Load(config.WorldFile)
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, stats: stats.New(config.Log)}
	s.admission.Store(new(admissionOf(config.Password, config.Open)))
	s.suspended, s.suspend = context.WithCancel(context.Background())
	disk, records, err := storage.Open(storage.Config{
		DataDir: config.DataDir, ForBattleNode: config.Cluster.Role == BattleRole, Record: config.Record,
		Backups: config.Backups, RecordQuotaMB: config.RecordQuotaMB, DatabaseQuotaMB: config.DatabaseQuotaMB,
	}, s.stats)
	if err != nil {
		return nil, err
	}
	s.stats.LoadPlayers(disk.DataDir)
	s.runner = &scene.Runner{Stats: s.stats, Storage: disk, Memory: &admission.MemoryGuard{}, MaxScenes: config.MaxScenes, Started: time.Now()}
	if cluster := &config.Cluster; cluster.Role == BattleRole {
		s.node, err = node.New(node.Config{Runner: s.runner, Advertise: cluster.Advertise, Dashboard: cluster.Dashboard, DrainTime: cluster.DrainTime}, cluster.access(), records)
	} else {
		err = s.prepareLobby(socket, places, records)
	}
	if err != nil {
		disk.Close()
		return nil, err
	}
	s.reach = reach.New(config.waysIn(socket))
	s.stats.Endpoint = netcode.NewEndpoint(socket, netcode.Config{Key: disk.Key, Timeout: config.Timeout, UploadKbps: config.UploadKbps})
	return s, nil
}

func (s *Server) prepareLobby(socket netcode.Socket, places *world.World, records []store.Record) (err error) {
	config, disk := &s.config, s.runner.Storage
	door := &admission.Door{Policy: s.Admission(), Key: disk.AdmissionKey, InProcess: netcode.IsInProcess(socket)}
	if door.Policy == ByPassword {
		if door.Password, err = keys.StretchPassword(config.Password, disk.Key.Public()); err != nil {
			return err
		}
	}
	s.lobby, err = lobby.New(lobby.Config{
		Door: door, Runner: s.runner, Scenes: *config.sceneSettings(), World: places, DialogTimeout: config.DialogTimeout,
		EncounterTimeout: config.EncounterTimeout, MaxPlayers: config.MaxPlayers, MaxPlayersPerAddress: config.MaxPlayersPerAddress,
	}, records)
	if err == nil && config.Cluster.Role == LobbyRole {
		s.fleet, err = fleet.New(s.lobby, config.Cluster.access())
	}
	if err == nil {
		s.lobby.Restore(records)
	}
	return err
}

// Serve runs until ctx ends. It then ends its battles as aborted, says goodbye to every client, closes the socket and returns.
// A battle node drains first, and a lobby node leaves its scenes running.
func (s *Server) Serve(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(s.suspended, stop)()
	stopChores := s.startChores(ctx)
	switch accepted := s.stats.Endpoint.Accepted(); {
	case s.node != nil:
		s.node.Run(ctx, accepted)
	case s.fleet != nil:
		s.fleet.Listen(ctx)
		s.lobby.Run(ctx, accepted)
		s.fleet.Close()
	default:
		s.lobby.Run(ctx, accepted)
	}
	s.runner.Wait()
	if s.lobby != nil {
		s.lobby.Finish()
	}
	stopChores()
	s.stats.Endpoint.Close()
	s.runner.Storage.Close()
}

// Suspend has Serve return, and keeps the battles and the sessions for the next Server on the DataDir. Players wait for it, and fight on.
// A battle node leaves its battles to any other. Otherwise, with no DataDir, they end as aborted. Any goroutine may call it.
func (s *Server) Suspend() {
	if s.lobby != nil {
		s.lobby.Suspend()
	} else {
		s.node.Suspend()
	}
	s.suspend()
}

// startChores starts what runs in the background for as long as the server does, which may be long after ctx has ended.
func (s *Server) startChores(ctx context.Context) (stop func()) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	var chores sync.WaitGroup
	if s.config.MaxMemoryMB > 0 {
		chores.Go(func() { s.runner.Memory.Run(life, s.config.MaxMemoryMB, s.stats, func() { s.shed(life) }) })
	}
	chores.Go(func() { s.runner.Storage.FollowKeyFile(life) })
	chores.Go(func() { s.runner.Storage.BackUpDaily(life) })
	chores.Go(func() { s.stats.KeepPlayers(life, s.runner.Storage.DataDir) })
	chores.Go(func() { s.reach.Run(life, s.stats.Endpoint, func() bool { return s.suspended.Err() != nil }) })
	return func() {
		end()
		chores.Wait()
	}
}

func (s *Server) shed(ctx context.Context) {
	if s.node != nil {
		s.node.ShedNewest()
		return
	}
	_ = s.lobby.Call(ctx, func() error { s.lobby.ShedNewest(); return nil }) // a server that is stopping frees its memory anyway
}

// Fingerprint identifies this server's key. It is no secret.
func (s *Server) Fingerprint() string { return s.runner.Storage.Key.Public().Fingerprint() }

// Stats is what a server has seen since it started.
type Stats = stats.Counts

// Stats may be called at any time, from any goroutine.
func (s *Server) Stats() Stats { return s.stats.Counts() }
