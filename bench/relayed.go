package bench

import (
	"context"
	"errors"
	"net/netip"
	"os"

	"github.com/battlesync/battlesync/internal/datadir"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
)

// runRelayed is run with a relay in a process of its own, which is the bots' only way to the server.
func runRelayed(ctx context.Context, o *Options, run func() (*Report, error)) (*Report, error) {
	dataDir, err := os.MkdirTemp("", "battlesync-relay-")
	if err != nil {
		return nil, err
	}
	relay, err := launch(ctx, o.ServeCommand[0], []string{"relay", "--listen", "127.0.0.1:0", "--data", dataDir, "--http", "off", "--stop-with-stdin"}, dataDir)
	if err != nil {
		return nil, err
	}
	o.relay, _ = netip.ParseAddrPort(relay.join) // failing that, the server refuses it
	o.ServeCommand, o.relayMeter = append(o.ServeCommand, "--relay", o.relay.String()), &meter{}
	o.relayMeter.attach(relay)
	report, err := run()
	cost, stopErr := relay.stop()
	if err = errors.Join(err, stopErr); err != nil {
		return nil, err
	}
	if fighting, err := o.relayMeter.cost(cost.rssMB); err == nil {
		report.RelayCPUPercent, report.RelayRSSMB = &fighting.CPUPercent, cost.rssMB
	}
	return report, nil
}

// joinByRelay adds the relay to the join string in a server's log, and the key that a relayed player needs.
func (o *Options) joinByRelay(server *child) (string, error) {
	join, parseErr := keys.ParseJoinString(server.join)
	key, keyErr := datadir.ReadAdmissionKey(server.dataDir)
	relay := keys.WayTo(o.relay)
	relay.IsRelay, join.Key = true, key
	join.More = []keys.Way{relay}
	return join.String(), errors.Join(parseErr, keyErr)
}

// walledIn loses what is sent to any address but one, as routers do that defeat punching.
type walledIn struct {
	netcode.Socket
	only netip.AddrPort
}

func (w walledIn) WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	if to != w.only {
		return len(datagram), nil
	}
	return w.Socket.WriteToUDPAddrPort(datagram, to)
}
