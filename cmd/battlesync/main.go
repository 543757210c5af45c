// Command battlesync serves battles, and has the tools around that.
package main

import (
	"context"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/inconshreveable/mousetrap"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server"
)

type commands struct {
	Serve    serveCommand    `cmd:"" help:"Run a server."`
	Restart  restartCommand  `cmd:"" help:"Restart the running server, for an upgrade or new settings. Its battles go on."`
	Relay    relayCommand    `cmd:"" help:"Run a meeting point for servers and players that are behind routers."`
	Config   configCommand   `cmd:"" help:"Print a settings file with every default, or check one."`
	Discover discoverCommand `cmd:"" help:"List the servers on the local network."`
	Ping     pingCommand     `cmd:"" help:"Find out why a server cannot be reached."`
	Console  consoleCommand  `cmd:"" help:"Be a player, at a prompt or from a script."`
	Bot      botCommand      `cmd:"" help:"Play against a mod author, or beside one, with a mirror of their army."`
	World    worldCommand    `cmd:"" help:"Print the default world file, to start your own from."`
	Results  resultsCommand  `cmd:"" help:"List the results of past battles, or import unsaved ones from a log, also while the server runs."`
	Backup   backupCommand   `cmd:"" help:"Back up the database and the keys, also while the server runs."`
	Restore  restoreCommand  `cmd:"" help:"Bring a backup back, while the server is stopped."`
	RenewKey renewKeyCommand `cmd:"" help:"Replace the key in the join string, so that old ones admit nobody."`
	Replay   replayCommand   `cmd:"" help:"List recorded battles, verify one, judge it by other limits, or make a trace of it."`
	Bench    benchCommand    `cmd:"" help:"Fight a battle of bots against a server, and report on it; or compare servers, or budgets."`
	Report   reportCommand   `cmd:"" help:"Write a zip for a bug report, with no secret or address in it."`
	Version  versionCommand  `cmd:"" help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills

	started := launch{byExplorer: mousetrap.StartedByExplorer(), keyboard: os.Stdin, screen: os.Stderr}
	args := started.arguments(os.Args[1:])
	parser := newParser(ctx)
	parser.Exit = func(status int) {
		stop() // so that Ctrl-C ends the wait
		started.holdWindow(args, status)
		os.Exit(status)
	}
	parsed, err := parser.Parse(args)
	parser.FatalIfErrorf(err)
	parser.FatalIfErrorf(runWithSettings(parsed, thisProgram(args)))
	parser.Exit(0)
}

func newParser(ctx context.Context) *kong.Kong {
	return kong.Must(&commands{},
		kong.Name("battlesync"),
		kong.Description("A real-time battle synchronization server for Bannerlord co-op mods."),
		kong.Help(helpWithDefaultCommand),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Vars{
			"supervise":         strconv.FormatBool(mousetrap.StartedByExplorer()),
			"port":              strconv.Itoa(keys.DefaultPort),
			"timeout":           netcode.DefaultTimeout.String(),
			"budget":            strconv.Itoa(server.DefaultConfig().BudgetKbps),
			"backups":           strconv.Itoa(server.DefaultConfig().Backups),
			"grace":             server.DefaultConfig().Grace.String(),
			"load_limit":        server.DefaultConfig().LoadLimit.String(),
			"dialog_timeout":    server.DefaultConfig().DialogTimeout.String(),
			"encounter_timeout": server.DefaultConfig().EncounterTimeout.String(),
			"tick_rate":         strconv.Itoa(server.DefaultConfig().TickRateHz),
			"max_players":       strconv.Itoa(server.DefaultConfig().MaxPlayers),
		},
		ruleDefaults(), relayDefaults(),
	)
}
