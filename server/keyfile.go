package server

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/battlesync/battlesync/netcode"
)

const (
	keyFileName   = "server.key"
	keyFilePrefix = "battlesync-key-1:"
)

// loadKey reads the key in a data directory, or makes one there. It never replaces a file.
func loadKey(dataDir string) (*netcode.Key, error) {
	if dataDir == "" {
		return netcode.NewKey()
	}
	path := filepath.Join(dataDir, keyFileName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		key, err := createKey(path)
		if err != nil {
			return nil, fmt.Errorf("cannot keep the server's key in %s; choose another data directory: %w", dataDir, err)
		}
		return key, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the server's key: %w", err)
	}
	digits, known := strings.CutPrefix(strings.Trim(string(text), "\ufeff \t\r\n"), keyFilePrefix)
	if secret, err := hex.DecodeString(digits); known && err == nil {
		if key, err := netcode.KeyFromSecret(secret); err == nil {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%s is damaged, or from a newer version; restore it, or delete it to get a new key and join string", path)
}

// createKey writes under another name first, so that a crash leaves no half key.
func createKey(path string) (*netcode.Key, error) {
	key, err := netcode.NewKey()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(filepath.Dir(path), keyFileName+".*")
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(file, "%s%x\n", keyFilePrefix, key.Secret())
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(file.Name()))
	}
	return key, nil
}
