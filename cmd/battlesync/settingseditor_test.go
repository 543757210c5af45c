package main

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/settings"
	"github.com/battlesync/battlesync/internal/testkit"
)

func patchSettings(t *testing.T, dataDir, body string, headers ...string) (status int, answer string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPatch, readWhereabouts(dataDir).HTTP+"api/settings", strings.NewReader(body))
	testkit.Must(t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
		if name == "Host" {
			request.Host = value
		}
	}
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	testkit.Must(t, err)
	text, err := io.ReadAll(response.Body)
	testkit.Must(t, errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(text)
}

func TestSettingsAreChangedThroughTheAPI(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file := filepath.Join(dir, settingsFileName)
	const before = "# Friday's server\nbudget-kbps = 800 # my line is slow\n"
	testkit.Must(t, os.WriteFile(file, []byte(before), 0o600))
	server, stdin, join := startServer(t, dir, "--config", file, "--max-players", "8")
	defer func() { testkit.Must(t, errors.Join(stdin.Close(), server.Wait())) }()
	expectFile := func(want string) {
		t.Helper()
		if got, _ := os.ReadFile(file); string(got) != want {
			t.Errorf("the file has %q, want %q", got, want)
		}
	}

	for _, c := range []struct {
		body    string
		headers []string
		status  int
		says    string
	}{
		{`{"budget-kbps": 3}`, nil, 400, "from 64"},
		{`{"grace": 5}`, nil, 400, "with its unit"},
		{`{"open": true, "password": "hunter2"}`, nil, 400, "choose one"},
		{`{"name": ["a"]}`, nil, 400, "must be text"},
		{`{"max-players": 9}`, nil, 409, "--max-players"},
		{`{"world": "w.toml"}`, nil, 400, "not a setting"},
		{`{"data": "elsewhere"}`, nil, 400, "not a setting"},
		{`{"http": "127.0.0.1:1"}`, nil, 400, "not a setting"},
		{`{"http-token": "a-token-of-my-own"}`, nil, 400, "not a setting"},
		{`{"open": true}`, []string{"Origin: http://other.example"}, 403, "other web pages"},
		{`{"open": true}`, []string{"Host: other.example"}, 401, "token"},
	} {
		if status, answer := patchSettings(t, dir, c.body, c.headers...); status != c.status || !strings.Contains(answer, c.says) || strings.Contains(answer, "hunter2") {
			t.Errorf("%s %v: got %d %s", c.body, c.headers, status, answer)
		}
	}
	expectFile(before)

	_, answer := patchSettings(t, dir, `{"password": "hunter2", "budget-kbps": "500", "mode": "observe"}`)
	expectFile("# Friday's server\nbudget-kbps = 500 # my line is slow\nmode = 'observe'\npassword = 'hunter2'\n")
	var listing settings.Listing
	testkit.Must(t, json.Unmarshal([]byte(answer), &listing))
	pending := slices.DeleteFunc(listing.Settings, func(e settings.Entry) bool { return !e.IsPending })
	if strings.Contains(answer, "hunter2") || len(pending) != 1 || pending[0].Name != "budget-kbps" {
		t.Errorf("the answer is %s", answer)
	}
	var status struct{ Mode, Admission string }
	testkit.Must(t, readWhereabouts(dir).call(t.Context(), "GET", "api/status", &status))
	if _, err := client.Dial(t.Context(), join, client.Options{}); err == nil || status.Mode != "observe" || status.Admission != "password" {
		t.Errorf("without the password a player got %v, and the status is %+v", err, status)
	}
	player, err := client.Dial(t.Context(), join, client.Options{Password: "hunter2"})
	testkit.Must(t, err)
	player.Close()
}

func TestWithNoSettingsFileNothingIsSaved(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, stop := serve(t, dir)
	defer stop()
	if status, answer := patchSettings(t, dir, `{"record": true}`); status != http.StatusConflict || !strings.Contains(answer, "--config off") {
		t.Errorf("got %d %s", status, answer)
	}
}
