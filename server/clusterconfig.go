package server

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"time"

	"github.com/battlesync/battlesync/internal/span"
	"github.com/battlesync/battlesync/server/internal/cluster/bus"
)

// Role is a server's part in a cluster.
type Role string

const (
	// LobbyRole holds the players, the lobbies and the store, and assigns every scene to a battle node.
	LobbyRole Role = "lobby"
	// BattleRole runs scenes, under the settings of the lobby node that assigns each.
	BattleRole Role = "battle"
)

// ClusterConfig makes a Server one node of several. Without a Role, it is unused.
type ClusterConfig struct {
	Role Role
	// NATS is a URL, or several with commas between. It may have a user and password, or a token.
	NATS string
	// These files are optional: a user's credentials or NKey seed, and for TLS an authority and a client's certificate and key.
	CredentialsFile, NKeyFile, CAFile, CertificateFile, KeyFile string

	// Advertise is the HOST:PORT at which players reach a battle node. The default is its socket's, if that has a host.
	Advertise string
	// Dashboard is a link to a battle node's own, for the lobby node's to show.
	Dashboard string
	// DrainTime is how long a battle node that is told to stop keeps the scenes that no other node takes.
	DrainTime time.Duration
}

func (c *ClusterConfig) check() error {
	host, port, _ := net.SplitHostPort(c.Advertise)
	switch number, _ := strconv.ParseUint(port, 10, 16); {
	case c.Role == "" && c.NATS != "":
		return fmt.Errorf("--nats needs --role %s or --role %s", LobbyRole, BattleRole)
	case c.Advertise != "" && c.Role != BattleRole:
		return fmt.Errorf("--advertise is for --role %s", BattleRole)
	case c.Role == "":
		return nil
	case c.Role != LobbyRole && c.Role != BattleRole:
		return fmt.Errorf("--role is %q; it must be %s or %s", c.Role, LobbyRole, BattleRole)
	case c.NATS == "":
		return errors.New("--role needs --nats URL, such as nats://127.0.0.1:4222")
	case c.Advertise != "" && (!hostForm.MatchString(host) || net.ParseIP(host).IsUnspecified() || number == 0 || port != strconv.FormatUint(number, 10)):
		return fmt.Errorf("--advertise is %q; it must be the HOST:PORT at which players reach this node", c.Advertise)
	}
	return span.Check("--drain-time, in seconds,", c.DrainTime.Seconds(), 0.001, 86_400)
}

var hostForm = regexp.MustCompile(`^[\w.:-]{1,253}$`)

func (c *ClusterConfig) access() bus.Access {
	return bus.Access{URL: c.NATS, CredentialsFile: c.CredentialsFile, NKeyFile: c.NKeyFile, CAFile: c.CAFile, CertificateFile: c.CertificateFile, KeyFile: c.KeyFile}
}

// advertiseSocket fills in a battle node's default.
func (c *ClusterConfig) advertiseSocket(local net.Addr) error {
	if c.Role == BattleRole {
		c.Advertise = cmp.Or(c.Advertise, local.String())
	}
	return c.check()
}
