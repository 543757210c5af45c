package main

import (
	"context"
	"net/netip"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/cmd/battlesync/internal/demo"
	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/server"
)

// demoSecretFileName keeps the bots' player IDs the same from run to run, so that a ban of one holds.
const demoSecretFileName = "demo.token"

func runDemo(ctx context.Context, s *server.Server, local netip.AddrPort, dataDir string, password func() string, log zerolog.Logger) {
	secret, err := keptToken(filepath.Join(dataDir, demoSecretFileName))
	if err == nil {
		err = demo.Demo{
			Join: adapters.OwnAddress(local).String(), Password: password, Secret: secret, Seed: uint64(time.Now().UnixNano()),
			Listen: standin.Listen, Joined: s.MarkAsDemo,
		}.Run(ctx)
	}
	if err != nil {
		log.Warn().Err(err).Msg("the demo's bots have given up")
	}
}
