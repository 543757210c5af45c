package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// restartPatience is for each of: checking the new program and settings, and its starting.
const restartPatience = 30 * time.Second

type restartCommand struct{ dataFlag }

// serverStatus is what restart reads of the API's.
type serverStatus struct {
	Version string
	Started time.Time
	Scenes  []struct{}
}

func (c *restartCommand) Run(ctx context.Context) error {
	dir, err := c.dataDir()
	if err != nil {
		return err
	}
	running := readWhereabouts(dir)
	if running.Listen.IsValid() && running.HTTP == "" {
		return errors.New("restart needs the server's API, and it was started with --http off")
	}
	var before, after serverStatus
	if running.HTTP == "" || running.call(ctx, http.MethodGet, "api/status", &before) != nil {
		return fmt.Errorf("no server is running on the data directory %s; start one with serve, or name another with --data", dir)
	}
	if err := running.call(ctx, http.MethodPost, "api/restart", &struct{}{}); err != nil {
		return err
	}
	for deadline := time.Now().Add(restartPatience); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if readWhereabouts(dir).call(ctx, http.MethodGet, "api/status", &after) == nil && !after.Started.Equal(before.Started) {
			fmt.Printf("The server has restarted as version %s, with %d of its %d battles and places.\n", after.Version, len(after.Scenes), len(before.Scenes))
			return nil
		}
	}
	return errors.New("the server has stopped, and its API has not come back; its log says why")
}

func (w whereabouts) call(ctx context.Context, method, route string, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, 2*restartPatience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, w.HTTP+route, strings.NewReader("{}"))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+w.Token)
	request.Header.Set("Battlesync-Fingerprint", w.Fingerprint)
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request) // through no proxy
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode < http.StatusBadRequest {
		return json.NewDecoder(response.Body).Decode(answer)
	}
	refusal := struct{ Detail string }{response.Status}
	_ = json.NewDecoder(response.Body).Decode(&refusal) // or else the status says it
	return errors.New(refusal.Detail)
}

// checkSuccessor has the program that is there now read the settings that are there now, so that a mistake in either stops nothing.
func (p program) checkSuccessor(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, restartPatience)
	defer cancel()
	output, err := p.command(ctx, "--only-check").CombinedOutput()
	if lines := bytes.Split(bytes.TrimSpace(output), []byte("\n")); err != nil && len(output) > 0 {
		return errors.New(strings.TrimPrefix(string(lines[len(lines)-1]), "battlesync: error: "))
	}
	return err
}
