package dashboard

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/battlesync/battlesync/internal/atomicfile"
)

const (
	watchTokenFileName = "watch.token"
	// watchPrefix tells a token for watching from the admin's, also once it has been revoked.
	watchPrefix = "watch-"
	// minWatchTokenBytes keeps a file that was cut short from being a token that can be guessed.
	minWatchTokenBytes = len(watchPrefix) + 26
)

// WatchToken is the token in the link for watching only. There is none until the admin asks for one.
type WatchToken struct {
	path string // empty without a data directory

	mu    sync.Mutex
	token string
	// life ends when the token is revoked.
	life context.Context
	end  context.CancelFunc
}

// LoadWatchToken takes "" for no data directory. A file that cannot be read admits nobody.
func LoadWatchToken(dataDir string) *WatchToken {
	t := &WatchToken{}
	t.life, t.end = context.WithCancel(context.Background())
	if dataDir == "" {
		return t
	}
	t.path = filepath.Join(dataDir, watchTokenFileName)
	data, _ := os.ReadFile(t.path) // there may be none
	if stored := strings.TrimSpace(string(data)); strings.HasPrefix(stored, watchPrefix) && len(stored) >= minWatchTokenBytes {
		t.token = stored
	}
	return t
}

// Get returns "" while there is none.
func (t *WatchToken) Get() string {
	token, _ := t.current()
	return token
}

func (t *WatchToken) current() (token string, life context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.token, t.life
}

// Ensure makes a token if there is none.
func (t *WatchToken) Ensure() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.token != "" {
		return nil
	}
	token := watchPrefix + rand.Text()
	if t.path != "" {
		if err := atomicfile.Write(t.path, []byte(token+"\n")); err != nil {
			return err
		}
	}
	t.token = token
	return nil
}

// Revoke also ends the watchers' streams. After an error, the token is back at the next start.
func (t *WatchToken) Revoke() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end()
	t.token = ""
	t.life, t.end = context.WithCancel(context.Background())
	if err := os.Remove(t.path); t.path != "" && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
