package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/alecthomas/kong"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/internal/datadir"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/relay"
)

const defaultRelayHTTP = "127.0.0.1:7390"

type relayCommand struct {
	Listen        string `default:":${relay_port}" placeholder:"HOST:PORT" help:"UDP address to serve; with no host, all of them, IPv4 and IPv6 (default: ${default})."`
	Data          string `placeholder:"DIR" help:"Where it keeps its key (default: where a server would)."`
	Token         string `env:"BATTLESYNC_RELAY_TOKEN" placeholder:"TEXT" help:"Token that a server needs to register (default: none). Players need none."`
	HTTP          string `name:"http" default:"${relay_http}" placeholder:"HOST:PORT" help:"TCP address of /metrics and /healthz, or off (default: ${default})."`
	LogLevel      string `default:"info" enum:"debug,info,warn,error" help:"Least level to log: debug, info, warn or error."`
	StopWithStdin bool   `help:"Stop when standard input closes."`

	Quotas struct {
		Servers           int `name:"max-servers" default:"${relay_servers}" help:"Servers in all."`
		ServersPerAddress int `name:"max-servers-per-address" default:"${relay_servers_per_address}" help:"Servers at one address."`
		Players           int `name:"max-players" default:"${relay_players}" help:"Players in all."`
		PlayersPerServer  int `name:"max-players-per-server" default:"${relay_players_per_server}" help:"Players of one server."`
		PlayersPerAddress int `name:"max-players-per-address" default:"${relay_players_per_address}" help:"Players at one address."`
		ServerKbps        int `default:"${relay_server_kbps}" help:"Traffic of one server, each way, in kbit/s."`
		AddressKbps       int `default:"${relay_address_kbps}" help:"Traffic of the players at one address, each way, in kbit/s."`
	} `embed:"" group:"Quotas"`
}

func relayDefaults() kong.Vars {
	q, vars := relay.DefaultQuotas(), kong.Vars{"relay_http": defaultRelayHTTP}
	for name, value := range map[string]int{
		"port": keys.DefaultRelayPort, "servers": q.Servers, "servers_per_address": q.ServersPerAddress, "players": q.Players, "players_per_server": q.PlayersPerServer,
		"players_per_address": q.PlayersPerAddress, "server_kbps": q.ServerKbps, "address_kbps": q.AddressKbps,
	} {
		vars["relay_"+name] = strconv.Itoa(value)
	}
	return vars
}

func (c *relayCommand) Run(ctx context.Context) error {
	log, err := newLogger(c.LogLevel)
	if err != nil {
		return err
	}
	out, flush := unblocked(logOutput())
	defer flush()
	log = log.Output(out)
	if c.StopWithStdin {
		ctx = untilStdinCloses(ctx)
	}
	config := relay.Config{Token: c.Token, Quotas: relay.Quotas(c.Quotas), Log: log.Sample(&zerolog.BurstSampler{Burst: 20, Period: time.Second})}
	dir, err := (&dataFlag{Data: c.Data}).dataDir()
	if err == nil {
		config.Key, err = datadir.RelayKey(dir)
	}
	if err != nil {
		return err
	}
	socket, err := netcode.ListenUDP(c.Listen)
	if err != nil {
		return fmt.Errorf("cannot relay on %q; choose another HOST:PORT with --listen: %w", c.Listen, err)
	}
	r, err := relay.New(socket, config)
	if err != nil {
		return err
	}
	local := socket.LocalAddr().(*net.UDPAddr).AddrPort()
	banner := fmt.Sprintf("Relay:   %s\n", adapters.ReachableAt(local)[0].Address)
	if !isOff(c.HTTP) {
		web, err := listenHTTP(c.HTTP, defaultRelayHTTP, log)
		if err != nil {
			return err
		}
		defer serveDashboard(web, relayHandler(r), log)()
		banner += fmt.Sprintf("Metrics: %smetrics\n", publicLink(web))
	}
	fmt.Print(banner)
	log.Info().Stringer("relay_at", local).Bool("token", c.Token != "").Str("version", version()).Msg("relaying")
	r.Serve(ctx)
	counts := r.Counts()
	log.Info().Uint64("datagrams", counts.ForwardedDatagrams).Uint64("bytes", counts.ForwardedBytes).Any("drops", counts.Drops).Msg("stopped")
	return nil
}

// relayHandler needs no token, since it tells only totals.
func relayHandler(r *relay.Relay) http.Handler {
	registry, mux := prometheus.NewRegistry(), http.NewServeMux()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
		put := func(kind prometheus.ValueType, name, help string, value uint64) {
			metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc("battlesync_relay_"+name, help, nil, nil), kind, float64(value))
		}
		counts := r.Counts()
		put(prometheus.GaugeValue, "servers", "Servers that are registered.", uint64(counts.Servers))
		put(prometheus.GaugeValue, "players", "Players who have called lately.", uint64(counts.Players))
		put(prometheus.CounterValue, "forwarded_datagrams_total", "Datagrams passed on.", counts.ForwardedDatagrams)
		put(prometheus.CounterValue, "forwarded_bytes_total", "Their bytes, with IP and UDP headers.", counts.ForwardedBytes)
		drops := prometheus.NewDesc("battlesync_relay_drops_total", "Datagrams discarded, and requests refused.", []string{"reason"}, nil)
		for reason, count := range counts.Drops {
			metrics <- prometheus.MustNewConstMetric(drops, prometheus.CounterValue, float64(count), reason)
		}
	}))
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "ok, %d servers\n", r.Counts().Servers)
	})
	return mux
}
