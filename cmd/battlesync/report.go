package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/battlesync/battlesync/cmd/battlesync/internal/report"
	"github.com/battlesync/battlesync/internal/atomicfile"
	"github.com/battlesync/battlesync/internal/replay"
)

const (
	noReplay = "none"
	// reportPatience is for each answer of the server, which may be what has hung.
	reportPatience  = 5 * time.Second
	largestReplayMB = 1000
)

// reportCommand has no dataFlag, since settings that cannot be read must not stop it.
type reportCommand struct {
	Output      string `short:"o" placeholder:"FILE" help:"The zip to write (default: battlesync-report-TIME.zip here)."`
	Replay      string `placeholder:"KEY" help:"The replay to put in: a file, the start of a key, or none (default: the newest)."`
	MaxReplayMB int    `name:"max-replay-mb" default:"20" help:"Size at which the replay is cut short, in MB."`
	Log         string `placeholder:"FILE" help:"Where you have saved the server's standard error (default: the log of a server that a game has started)."`
	Data        string `placeholder:"DIR" help:"The server's data directory."`
	Config      string `env:"BATTLESYNC_CONFIG" placeholder:"FILE" help:"The server's settings file, or off (default: the one that serve would find)."`
}

func (c *reportCommand) Run(ctx context.Context, s *serveSettings) error {
	if c.MaxReplayMB < 1 || c.MaxReplayMB > largestReplayMB {
		return fmt.Errorf("--max-replay-mb must be from 1 to %d; --replay none leaves the replay out", largestReplayMB)
	}
	sources, err := c.gather(ctx, s)
	if err != nil {
		return err
	}
	zipped, contents, err := report.Build(sources)
	if err != nil {
		return err
	}
	if c.Output == "" {
		c.Output = time.Now().Format("battlesync-report-20060102-150405.zip")
	}
	if err := atomicfile.Write(c.Output, zipped); err != nil {
		return fmt.Errorf("cannot write %s: %w", c.Output, err)
	}
	_, err = fmt.Printf("Wrote %s (%d KB).\n  %s\n", c.Output, len(zipped)/1000+1, strings.Join(contents, "\n  "))
	return err
}

func (c *reportCommand) gather(ctx context.Context, s *serveSettings) (sources report.Sources, err error) {
	unread := s.load(dataFlag{Data: c.Data, Config: c.Config})
	if c.Data != "" {
		s.serve.Data = c.Data
	}
	dir, err := s.serve.dataDir()
	if err != nil {
		return sources, err
	}
	if _, err := os.Stat(dir); err != nil && c.Data != "" {
		return sources, fmt.Errorf("there is no data directory %s", dir)
	}
	sources.Versions = fmt.Sprintf("battlesync %s\n%s, %s/%s, %d cores\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	sources.Settings, sources.Private = s.Shareable()
	if unread != nil { // its text may quote a value
		sources.Settings = "# Not all of the settings could be read. battlesync config --check says why.\n" + sources.Settings
	}
	running := readWhereabouts(dir)
	sources.Answers = askForReport(ctx, running)
	sources.Private = append(append(sources.Private, dir, running.Token), namesOfThisMachine()...)
	sources.Logs = []string{filepath.Join(dir, heldLogName+".old"), filepath.Join(dir, heldLogName)}
	if c.Log != "" {
		if _, err := os.Stat(c.Log); err != nil {
			return sources, fmt.Errorf("cannot read the log: %w", err)
		}
		sources.Logs = []string{c.Log}
	}
	sources.MaxReplayBytes = int64(c.MaxReplayMB) * 1e6
	sources.Replay, err = c.chooseReplay(dir)
	return sources, errors.Join(err, ctx.Err())
}

// chooseReplay fails only if one was named.
func (c *reportCommand) chooseReplay(dir string) (*replay.Summary, error) {
	if strings.EqualFold(c.Replay, noReplay) {
		return nil, nil
	}
	summary, err := (&replayArgument{Replay: c.Replay, dataFlag: dataFlag{Data: dir}}).find()
	switch {
	case err == nil:
		return &summary, nil
	case c.Replay == "":
		return nil, nil
	}
	return nil, err
}

// askForReport returns those answers that come.
func askForReport(ctx context.Context, running whereabouts) map[string]any {
	answers := map[string]any{}
	if running.HTTP == "" {
		return answers
	}
	for _, route := range []string{"status", "refusals", "history"} {
		asking, cancel := context.WithTimeout(ctx, reportPatience)
		var answer any
		if running.call(asking, http.MethodGet, "api/"+route, &answer) == nil {
			answers[route+".json"] = answer
		}
		cancel()
	}
	return answers
}

// namesOfThisMachine has an empty text for one that the system does not give.
func namesOfThisMachine() []string {
	host, _ := os.Hostname()
	home, _ := os.UserHomeDir()
	names := []string{host, home}
	if account, err := user.Current(); err == nil {
		names = append(names, account.Name, account.Username[strings.LastIndexByte(account.Username, '\\')+1:])
	}
	return names
}
