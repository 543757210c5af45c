// Package keyring keeps what makes a player the same one on the next run: its secret, its claims, its session and the receipts that it has had.
package keyring

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/atomicfile"
	"github.com/battlesync/battlesync/internal/textfile"
)

// Keyring is safe for concurrent use.
type Keyring struct {
	path string
	mu   sync.Mutex
	kept contents
}

type contents struct {
	client.Identity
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
	if errors.Is(err, fs.ErrNotExist) {
		return k, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the state file: %w", err)
	}
	text, err := textfile.Decode(data)
	if err != nil || json.Unmarshal([]byte(text), &k.kept) != nil || k.kept.Secret == "" {
		return nil, fmt.Errorf("%s is damaged, or is not a state file of the console, and is left as it is; put a copy back, or name a new file to be a new player", path)
	}
	return k, nil
}

// Identify fills in the identity. It refuses another secret, which would void the claims.
func (k *Keyring) Identify(options *client.Options) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if given := strings.TrimSpace(options.Secret); given != "" && k.kept.Secret != "" && given != k.kept.Secret {
		return fmt.Errorf("%s holds another secret than the one given; use one state file for each player", k.path)
	}
	if k.path != "" {
		options.Identity = new(k.kept.Identity)
	}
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
	kept.Identity, kept.LastServer = *player.Identity(), server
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
	data, _ := json.MarshalIndent(kept, "", "  ") // plain fields
	if err := atomicfile.Write(k.path, append(data, '\n')); err != nil {
		return fmt.Errorf("cannot save the state file %s: %w", k.path, err)
	}
	return nil
}
