package main

import (
	"time"

	"github.com/battlesync/battlesync/server"
)

// clusterFlags converts to server.ClusterConfig, so the compiler holds the two to the same fields.
type clusterFlags struct {
	Role server.Role `placeholder:"ROLE" help:"Be a node of a cluster: lobby or battle (default: all in one process)."`
	NATS string      `name:"nats" placeholder:"URL" help:"The cluster's NATS server, or several with commas between. It may have a user and password, or a token."`

	CredentialsFile string `name:"nats-creds" placeholder:"FILE" help:"Credentials of a NATS user."`
	NKeyFile        string `name:"nats-nkey" placeholder:"FILE" help:"Seed of a NATS user's NKey."`
	CAFile          string `name:"nats-ca" placeholder:"FILE" help:"Authority that has signed the NATS server's certificate (default: the system's)."`
	CertificateFile string `name:"nats-cert" placeholder:"FILE" help:"Client certificate for NATS."`
	KeyFile         string `name:"nats-key" placeholder:"FILE" help:"Its private key."`

	Advertise string        `placeholder:"HOST:PORT" help:"Where players reach this battle node (default: its first address)."`
	Dashboard string        `kong:"-"`
	DrainTime time.Duration `default:"10m" help:"Time for which a battle node that is told to stop keeps the battles that no other node takes."`
}
