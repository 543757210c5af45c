package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server"
)

type serveCommand struct {
	Listen string `default:":${port}" placeholder:"HOST:PORT" help:"UDP address to serve; with no host, all of them, IPv4 and IPv6 (default: ${default})."`
	dataFlag
	Demo                 bool          `help:"Add bots that fight one battle after another, to have something to look at. Their results are not stored."`
	Password             string        `env:"BATTLESYNC_PASSWORD" help:"Password that players must give."`
	Open                 bool          `help:"Admit anybody. Without it or a password, players from outside your own networks need the key in the join string."`
	Internet             bool          `help:"Ask the router to open the port to the internet, by UPnP or NAT-PMP."`
	Relay                string        `placeholder:"HOST:PORT" help:"Relay through which players can reach the server behind any router (default: none)."`
	RelayToken           string        `placeholder:"TEXT" help:"The relay's token, if it needs one."`
	BudgetKbps           int           `default:"${budget}" help:"Most traffic to and from each player in a running battle, in kbit/s. With 0, every agent is sent on every tick."`
	UploadKbps           int           `placeholder:"N" help:"A cap on the traffic to all players together, in kbit/s (default: what the line is found to carry)."`
	TickRate             int           `default:"${tick_rate}" help:"Ticks a second."`
	MaxPlayers           int           `default:"${max_players}" help:"Players on the server."`
	MaxPlayersPerAddress int           `default:"32" help:"Players from one public address, or 0 for no limit."`
	MaxMemoryMB          int           `name:"max-memory-mb" default:"1000" help:"Memory to stay within, in MB, or 0 for no limit. Nearing it, the server turns players away, and then drops the newest."`
	MaxScenes            int           `placeholder:"N" help:"Battles and places that run in this process (default: no limit)."`
	Timeout              time.Duration `default:"${timeout}" help:"Silence after which a player has dropped."`
	Grace                time.Duration `default:"${grace}" help:"Time that a player who has dropped has to come back."`
	LoadLimit            time.Duration `default:"${load_limit}" help:"Time after which a player who is still loading loses its seat."`
	World                string        `placeholder:"FILE" help:"TOML file of places and battlefields (default: what the world command prints)."`
	DialogTimeout        time.Duration `default:"${dialog_timeout}" help:"Time after which a dialog in which nothing happens ends."`
	EncounterTimeout     time.Duration `default:"${encounter_timeout}" help:"Time after which an encounter that is not started ends."`
	HostKeys             []string      `placeholder:"KEY" help:"The only keys allowed in the battle data's Host category (default: any)."`
	LogLevel             string        `default:"info" enum:"debug,info,warn,error" help:"Least level to log: debug, info, warn or error."`
	Supervise            bool          `default:"${supervise}" negatable:"" help:"Start the server again if it crashes, with its battles. This is the default on a double click."`
	// Supervised is given to a supervisor's child, and OnlyCheck to a successor before a restart.
	Supervised bool `hidden:"" flagonly:""`
	OnlyCheck  bool `hidden:"" flagonly:""`
	// WhileHeld is given by a game, which then holds the server through the API. docs/api.md describes it.
	WhileHeld bool `hidden:"" flagonly:""`
	// StopWithStdin works where signals do not, and when the parent is killed.
	StopWithStdin   bool `help:"Stop when standard input closes, for a server that another program starts."`
	Record          bool `help:"Keep a replay of each battle in the data directory."`
	RecordQuotaMB   int  `name:"record-quota-mb" default:"2000" help:"Disk space for replays, in MB. The oldest are deleted to stay within it."`
	DatabaseQuotaMB int  `name:"database-quota-mb" default:"2000" help:"Size of the database near which no more battles start, in MB, or 0 for no limit."`
	Backups         int  `default:"${backups}" help:"Daily backups of the database and the keys to keep, or 0 to make none."`
	discoveryFlags
	dashboardFlags

	Cluster clusterFlags `embed:"" group:"Cluster"`
	Rules   ruleFlags    `embed:"" group:"Rules (each is the most allowed)"`
}

func (c *serveCommand) config() server.Config {
	return server.Config{
		Grace: c.Grace, LoadLimit: c.LoadLimit, Password: c.Password, BudgetKbps: cmp.Or(c.BudgetKbps, server.NoBudget), UploadKbps: c.UploadKbps, TickRateHz: c.TickRate,
		MaxPlayers: c.MaxPlayers, Timeout: c.Timeout, Rules: c.Rules.rules(), Record: c.Record, RecordQuotaMB: c.RecordQuotaMB,
		WorldFile: c.World, DialogTimeout: c.DialogTimeout, EncounterTimeout: c.EncounterTimeout, HostKeys: c.HostKeys,
		MaxPlayersPerAddress: c.MaxPlayersPerAddress, MaxMemoryMB: c.MaxMemoryMB, MaxScenes: c.MaxScenes,
		Internet: c.Internet, Relay: c.Relay, RelayToken: c.RelayToken,
		DatabaseQuotaMB: c.DatabaseQuotaMB, Open: c.Open, Backups: cmp.Or(c.Backups, server.NoBackups), Cluster: server.ClusterConfig(c.Cluster),
	}
}

// check finds what is wrong with the settings, without opening anything.
func (c *serveCommand) check() error {
	if c.BudgetKbps < 0 {
		return errors.New("--budget-kbps cannot be negative; 0 means no budget")
	}
	if c.Backups < 0 {
		return errors.New("--backups cannot be negative; 0 means none")
	}
	if _, _, err := net.SplitHostPort(c.Listen); err != nil {
		return fmt.Errorf("--listen is %q; it must be HOST:PORT, or :PORT for all addresses", c.Listen)
	}
	if c.Demo && c.Cluster.Role == server.BattleRole {
		return errors.New("--demo needs a lobby; give it to the lobby node")
	}
	return cmp.Or(c.config().Check(), c.discoveryFlags.check(), c.dashboardFlags.check())
}

func (c *serveCommand) Run(ctx context.Context, self program, given *serveSettings) error {
	log, err := newLogger(c.LogLevel)
	if err = cmp.Or(err, c.check()); err != nil {
		return err
	}
	if c.OnlyCheck {
		_, err := server.ReadWorld(c.World)
		return err
	}
	if c.StopWithStdin && !c.Supervised {
		ctx = untilStdinCloses(ctx)
	}
	if c.Supervise && !c.Supervised {
		return self.supervise(ctx, log)
	}
	switch restarts, err := c.serve(ctx, self, given, log); {
	case !restarts:
		return err
	case c.Supervised:
		os.Exit(restartStatus)
	}
	return self.startAgain(ctx, log)
}

// serve reports whether the server has stopped in order to restart.
func (c *serveCommand) serve(ctx context.Context, self program, given *serveSettings, log zerolog.Logger) (restarts bool, err error) {
	destination, err := c.logDestination()
	if err != nil {
		return false, err
	}
	out, flush := unblocked(destination)
	defer flush()
	log = log.Output(out)
	if c.MaxMemoryMB > 0 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(c.MaxMemoryMB) * 1e6 * 4 / 5) // the rest is for the program itself, and SQLite
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var isRestarting, isOrphaned atomic.Bool
	held := &holding{grace: c.Grace}
	held.allow(max(c.Grace, firstHoldPatience))
	s, stop, err := c.start(ctx, log, given, self.args, held.hold, func(s *server.Server) error {
		if err := self.checkSuccessor(ctx); err != nil {
			return err
		}
		log.Info().Msg("restarting; battles go on")
		isRestarting.Store(true)
		s.Suspend()
		return nil
	})
	if err != nil {
		return false, err
	}
	if c.Supervised {
		go followSupervisor(cancel, func() { isOrphaned.Store(true); s.Suspend() })
	}
	if c.WhileHeld {
		go func() {
			if held.await(ctx) {
				log.Info().Msg("no game holds the server any more")
				cancel()
			}
		}()
	}
	stopKeepingAwake := keepAwake(func() bool { return s.Stats().Players > 0 }, holdOffSleep)
	s.Serve(ctx)
	restarts = isRestarting.Load() && ctx.Err() == nil
	stopKeepingAwake()
	stop(isRestarting.Load() || isOrphaned.Load())
	stats := s.Stats()
	log.Info().Float64("tick_p99_ms", float64(stats.TickP99.Microseconds())/1000).
		Float64("joining_tick_p99_ms", float64(stats.JoiningTickP99.Microseconds())/1000).
		Any("refusals", stats.Refusals).Any("drops", stats.Drops).Msg("stopped")
	return restarts, nil
}

func (c *serveCommand) logDestination() (io.Writer, error) {
	if !c.WhileHeld {
		return logOutput(), nil
	}
	dir, err := c.dataDir()
	if err != nil {
		return nil, err
	}
	return openHeldLog(dir)
}

// start readies the server and starts all that runs beside it, until stop. What it leaves open on an error goes with the process.
func (c *serveCommand) start(ctx context.Context, log zerolog.Logger, given *serveSettings, args []string, hold func(bool), restart func(*server.Server) error) (s *server.Server, stop func(willBeBack bool), err error) {
	config := c.config()
	config.Log = log
	if config.DataDir, err = c.dataDir(); err != nil {
		return nil, nil, err
	}
	socket, err := c.listenForPlayers(config.DataDir, log)
	if err != nil {
		return nil, nil, err
	}
	if c.WhileHeld && isOff(c.HTTP) {
		c.HTTP = defaultHTTP
	}
	web, err := listenHTTP(c.HTTP, defaultHTTP, log)
	if err != nil {
		return nil, nil, err
	}
	local := socket.LocalAddr().(*net.UDPAddr).AddrPort()
	welcome := banner{dataDir: config.DataDir, settingsFile: c.settingsFile}
	address := cmp.Or(c.Cluster.Advertise, adapters.ReachableAt(local)[0].Address.String())
	if c.Cluster.Role == server.BattleRole {
		config.Cluster.Advertise, config.Cluster.Dashboard, welcome.battleNodeAt = address, publicLink(web), address
	}
	if s, err = server.New(socket, config); err != nil {
		return nil, nil, err
	}
	welcome.admission = s.Admission()
	hasLobby := c.Cluster.Role != server.BattleRole
	stopDashboard := func() {}
	discovery := &restartable{start: func() func() { return c.answerDiscovery(ctx, s, local, log) }}
	editor := newSettingsEditor(given, args, s, log)
	editor.admissionChanged = discovery.restart // searchers are told whether there is a password
	here := whereabouts{Listen: local, Fingerprint: s.Fingerprint()}
	// The log's join string has no key.
	serving := log.Info().Stringer("listen", local).Str("join", address+"#"+s.Fingerprint()).Str("data", config.DataDir).Str("version", version())
	if web != nil {
		token, err := c.token(config.DataDir)
		if err != nil {
			return nil, nil, err
		}
		welcome.links = dashboardLinks(web, token)
		serving.Stringer("http", web.Addr())
		options := server.HTTPOptions{Token: token, Pprof: c.Pprof, Name: c.name(), Version: version(), Hold: hold}
		if welcome.battleNodeAt != "" {
			options.JoinStrings = []string{address}
		}
		if hasLobby {
			options.Settings = editor
		}
		if isPublic(web) {
			options.PublicLink = publicLink(web)
		}
		options.Restart = func() error { return restart(s) }
		here.HTTP, here.Token = "http://"+adapters.OwnAddress(web.Addr().(*net.TCPAddr).AddrPort()).String()+"/", token
		stopDashboard = serveDashboard(web, s.Handler(options), log)
	}
	if hasLobby { // battle nodes may share a data directory
		if err := here.write(config.DataDir); err != nil {
			log.Warn().Err(err).Msg("cannot note the server's address, so the restart command will not find it")
		}
	}
	serving.Str("mode", string(c.Rules.Mode)).Int("budget_kbps", c.BudgetKbps).Msg("serving")
	if hasLobby {
		discovery.restart()
	}
	if !c.WhileHeld {
		welcome.follow(ctx, os.Stdout, s.Invitation)
	}
	if c.Demo {
		go runDemo(ctx, s, local, config.DataDir, editor.password, log)
	}
	return s, func(willBeBack bool) {
		stopDashboard()
		discovery.stop()
		if hasLobby && !willBeBack {
			forgetWhereabouts(config.DataDir)
		}
	}, nil
}

// listenForPlayers lets a battle node or a game's server take another port if the usual one is busy, since nobody has to type it.
func (c *serveCommand) listenForPlayers(dataDir string, log zerolog.Logger) (netcode.Socket, error) {
	const windowsInUse = syscall.Errno(10048) // WSAEADDRINUSE
	isUsual, wanted := c.Listen == fmt.Sprint(":", keys.DefaultPort), c.Listen
	if c.WhileHeld && isUsual {
		wanted = ":0"
	}
	if last := readWhereabouts(dataDir).samePortAgain(wanted); last != "" && c.Cluster.Role != server.BattleRole {
		if socket, err := netcode.ListenUDP(last); err == nil {
			return socket, nil
		}
	}
	socket, err := netcode.ListenUDP(c.Listen)
	switch inUse := errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsInUse); {
	case err == nil:
		return socket, nil
	case !inUse:
		return nil, fmt.Errorf("cannot serve on %q; choose another HOST:PORT with --listen: %w", c.Listen, err)
	case (c.WhileHeld || c.Cluster.Role == server.BattleRole && c.Cluster.Advertise == "") && isUsual:
		log.Warn().Msg("the usual UDP port is busy, so this server takes another; choose one with --listen HOST:PORT")
		for port := keys.DefaultPort + 10; c.WhileHeld && port < keys.DefaultPort+100; port += 10 { // the same one each time, for the join string's sake
			if socket, err := netcode.ListenUDP(fmt.Sprint(":", port)); err == nil {
				return socket, nil
			}
		}
		return netcode.ListenUDP(":0")
	}
	return nil, fmt.Errorf("the UDP port of %q is in use, perhaps by another battlesync; stop that, or start this one with another --listen HOST:PORT and its own --data DIR", c.Listen)
}

func untilStdinCloses(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, os.Stdin) // an error ends it too
	}()
	return ctx
}
