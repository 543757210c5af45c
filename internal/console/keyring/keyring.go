// Package keyring keeps what makes a player the same one on the next run: its secret, its claims and its session.
package keyring

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/textfile"
)

// Keyring is safe for concurrent use.
type Keyring struct {
	path string
	mu   sync.Mutex
	kept contents
}

type contents struct {
	Secret  string `json:"secret"`
	Session string `json:"session"`
	// LastServer is a fingerprint.
	LastServer string `json:"last_server"`
	// Claims are by the server's fingerprint and the lobby's code.
	Claims map[string]map[string]string `json:"claims"`
}

// Open reads a file, which need not exist yet. With an empty path, nothing outlasts the Keyring.
func Open(path string) (*Keyring, error) {
	k := &Keyring{path: path}
	if path == "" {
		return k, nil
	}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the state file: %w", err)
	}
	text, err := textfile.Decode(data)
	if err != nil || strings.TrimSpace(text) != "" && (json.Unmarshal([]byte(text), &k.kept) != nil || k.kept.Secret == "") {
		return nil, fmt.Errorf("%s is not a state file of the console, and is left as it is; name another", path)
	}
	return k, nil
}

// Identify fills in the secret and the session. It refuses another secret, which would void the claims.
func (k *Keyring) Identify(options *client.Options) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.kept.Secret == "" {
		return nil
	}
	if given := strings.TrimSpace(options.Secret); given != "" && given != k.kept.Secret {
		return fmt.Errorf("%s holds another secret than the one given; use one state file for each player", k.path)
	}
	options.Secret, options.Session = k.kept.Secret, k.kept.Session
	return nil
}

// Claim returns the claim to a lobby, or "". With no fingerprint, it takes the server to be the last one.
func (k *Keyring) Claim(fingerprint, code string) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if fingerprint == "" {
		fingerprint = k.kept.LastServer
	}
	return k.kept.Claims[fingerprint][strings.ToLower(strings.TrimSpace(code))]
}

// Keep notes what a player has now, and saves the file.
func (k *Keyring) Keep(player *client.Client) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	kept, server := &k.kept, player.Fingerprint()
	kept.Secret, kept.Session, kept.LastServer = player.Secret(), player.Session(), server
	if kept.Claims == nil {
		kept.Claims = map[string]map[string]string{}
	}
	if kept.Claims[server] == nil {
		kept.Claims[server] = map[string]string{}
	}
	kept.Claims[server][player.Lobby().Code] = player.Claim()
	if k.path == "" {
		return nil
	}
	if err := k.save(); err != nil {
		return fmt.Errorf("cannot save the state file %s: %w", k.path, err)
	}
	return nil
}

// save replaces the file in one step, so that a crash cannot lose the secret. CreateTemp gives it mode 0600.
func (k *Keyring) save() error {
	file, err := os.CreateTemp(filepath.Dir(k.path), filepath.Base(k.path)+".*")
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "  ")
	if err = errors.Join(encoder.Encode(k.kept), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), k.path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
