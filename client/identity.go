package client

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/battlesync/battlesync/internal/atomicfile"
	"github.com/battlesync/battlesync/internal/textfile"
)

// keptDeliveries is far more than a server lets wait.
const keptDeliveries = 512

// Identity is what makes a restarted game the same player, who gets each trade and each piece of loot once.
// It is plain JSON, to be kept in a game's own save or in a file of its own. Keep it private.
type Identity struct {
	Secret  string `json:"secret"`
	Session string `json:"session"`
	// Delivered are the latest receipts that the game has polled, oldest first.
	Delivered []Delivery `json:"delivered,omitempty"`
}

// Delivery names a Traded or a LootWon by its server's fingerprint and its serial.
type Delivery struct {
	Server string `json:"server"`
	Serial int64  `json:"serial"`
}

// LoadIdentity reads what Save wrote. Where there is no file it returns a new player, but it refuses one that is empty or cut short.
func LoadIdentity(path string) (*Identity, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Identity{Secret: rand.Text()}, nil
	}
	if err != nil {
		return nil, err
	}
	identity := &Identity{}
	text, err := textfile.Decode(data)
	if err != nil || json.Unmarshal([]byte(text), identity) != nil || identity.Secret == "" {
		return nil, fmt.Errorf("the saved identity %s is damaged; put a copy back, or delete it to be a new player", path)
	}
	return identity, nil
}

// Save replaces the file in one step, so that a crash leaves the old identity or the new.
func (i *Identity) Save(path string) error {
	data, _ := json.MarshalIndent(i, "", "  ") // plain fields
	return atomicfile.Write(path, append(data, '\n'))
}

// Identity returns what to give to Options.Identity next time. It counts every receipt that has been polled as delivered,
// so save it only once all polled events are handled, and with or after their goods. Do so after Dial, a Reconnected, a Traded or a LootWon.
func (c *Client) Identity() *Identity {
	session := c.Session()
	c.mu.Lock()
	defer c.mu.Unlock()
	return &Identity{c.options.Secret, session, slices.Clone(c.delivered)}
}
