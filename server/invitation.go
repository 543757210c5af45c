package server

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server/internal/reach"
)

// Invitation has the join string with every way in, and says who can reach the server.
type Invitation = reach.Invitation

// Invitation returns how things stand. With ByKey it has the admission key, so keep it out of logs.
func (s *Server) Invitation() Invitation { return s.reach.Invitation(s.pin()) }

// JoinString returns what a player needs to join at a "host:port", or by the router's mapping or the relay. It has the key, as an Invitation does.
func (s *Server) JoinString(address string) string {
	join := s.pin()
	join.More = s.reach.OuterWays()
	return address + strings.TrimPrefix(join.String(), join.Address())
}

func (s *Server) pin() keys.JoinString {
	pin := keys.JoinString{Fingerprint: s.Fingerprint()}
	if s.lobby != nil && s.Admission() == ByKey {
		pin.Key = s.runner.Storage.AdmissionKey()
	}
	return pin
}

func (c *Config) checkWaysIn() error {
	switch relay, valid := keys.ParseWay(c.Relay, true); {
	case c.Cluster.Role != "" && (c.Internet || c.Relay != ""):
		return errors.New("--internet and --relay are not for a cluster, whose nodes need public addresses of their own")
	case c.Relay == "" && c.RelayToken != "":
		return errors.New("--relay-token needs --relay")
	case c.Relay != "" && (!valid || !relay.CanFollow()):
		return fmt.Errorf("--relay is %q; it must be the relay's HOST:PORT", c.Relay)
	}
	return nil
}

func (c *Config) waysIn(socket netcode.Socket) reach.Config {
	ways := reach.Config{IsSimulated: netcode.IsInProcess(socket), Internet: c.Internet, RelayToken: c.RelayToken, DataDir: c.DataDir, Log: c.Log}
	ways.Local, _ = netip.ParseAddrPort(socket.LocalAddr().String())
	ways.IsSimulated = ways.IsSimulated || !ways.Local.IsValid()
	ways.Relay, _ = keys.ParseWay(c.Relay, true)
	if c.Cluster.Role != "" {
		ways.DataDir = ""
	}
	return ways
}
