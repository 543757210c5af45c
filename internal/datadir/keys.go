package datadir

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/battlesync/battlesync/internal/atomicfile"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/textfile"
)

// keyFile is a file of one line: a prefix, which names its format, and the key.
type keyFile struct{ name, prefix string }

var (
	serverKeyFile    = keyFile{"server.key", "battlesync-key-1:"}
	relayKeyFile     = keyFile{"relay.key", "battlesync-key-1:"}
	admissionKeyFile = keyFile{"admission.key", "battlesync-admission-key-1:"}

	errDamagedKey = errors.New("is damaged, or from a newer version")
)

const serverKeyAdvice = "put it back, or take it from a backup with `battlesync restore --key-only`. " +
	"To start anew, `battlesync renew-key --server` makes another: the results stay, but join strings, player IDs, claims and guild keys stop working"

func (f keyFile) read(dir string) (string, error) {
	data, err := os.ReadFile(filepath.Join(dir, f.name))
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	key, known := strings.CutPrefix(strings.TrimSpace(text), f.prefix)
	if err != nil || !known {
		return "", errDamagedKey
	}
	return key, nil
}

func (f keyFile) write(dir, key string) error {
	if err := atomicfile.Write(filepath.Join(dir, f.name), []byte(f.prefix+key+"\n")); err != nil {
		return fmt.Errorf("cannot keep %s in %s: %w", f.name, dir, err)
	}
	return nil
}

func (f keyFile) readPrivate(dir string) (*keys.Key, error) {
	digits, err := f.read(dir)
	if err != nil {
		return nil, err
	}
	secret, hexErr := hex.DecodeString(digits)
	key, keyErr := keys.KeyFromSecret(secret)
	if hexErr != nil || keyErr != nil {
		return nil, errDamagedKey
	}
	return key, nil
}

func (f keyFile) createPrivate(dir string) (*keys.Key, error) {
	key, err := keys.NewKey()
	if err != nil {
		return nil, err
	}
	return key, f.write(dir, hex.EncodeToString(key.Secret()))
}

// ServerKey reads the key of a data directory, or makes one in a directory that is new. Call it before the database is created.
// It refuses a directory that has lost its key or the contents of its database, since a new one would hide the loss.
func ServerKey(dir string) (*keys.Key, error) {
	keyPath, databasePath := filepath.Join(dir, serverKeyFile.name), filepath.Join(dir, store.FileName)
	database, databaseErr := os.Stat(databasePath)
	isEmpty := databaseErr == nil && database.Size() == 0
	key, err := serverKeyFile.readPrivate(dir)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && (databaseErr != nil || isEmpty):
		return serverKeyFile.createPrivate(dir)
	case missing:
		return nil, fmt.Errorf("%s is missing, though there is a database beside it; %s", keyPath, serverKeyAdvice)
	case errors.Is(err, errDamagedKey):
		return nil, fmt.Errorf("%s %w; %s", keyPath, err, serverKeyAdvice)
	case err != nil:
		return nil, fmt.Errorf("cannot read the server's key: %w", err)
	case isEmpty:
		return nil, fmt.Errorf("%s is empty, though this server has run before; bring a backup back with `battlesync restore`, "+
			"or to start anew with no results and no campaigns, delete that file", databasePath)
	}
	return key, nil
}

// RenewServerKey makes a new key while the server is stopped. It returns the folder to which the old one has gone, if there was one.
func RenewServerKey(dir string) (setAside string, err error) {
	lock, err := acquireStopped(dir)
	if err != nil {
		return "", err
	}
	defer lock.Release()
	setAside, err = store.SetAside(dir, serverKeyFile.name)
	if err == nil {
		_, err = serverKeyFile.createPrivate(dir)
	}
	return setAside, err
}

// ReadAdmissionKey never makes one.
func ReadAdmissionKey(dir string) (keys.AdmissionKey, error) {
	text, err := admissionKeyFile.read(dir)
	if err != nil {
		return "", err
	}
	key, valid := keys.ParseAdmissionKey(text)
	if !valid {
		return "", errDamagedKey
	}
	return key, nil
}

// AdmissionKey reads the key that strangers must hold, or makes the first.
func AdmissionKey(dir string) (keys.AdmissionKey, error) {
	key, err := ReadAdmissionKey(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return RenewAdmissionKey(dir)
	case errors.Is(err, errDamagedKey):
		return "", fmt.Errorf("%s %w; put it back, or make a new key and join string with `battlesync renew-key`", filepath.Join(dir, admissionKeyFile.name), err)
	}
	return key, err
}

// RenewAdmissionKey replaces the key, also while the server runs.
func RenewAdmissionKey(dir string) (keys.AdmissionKey, error) {
	key := keys.NewAdmissionKey()
	return key, admissionKeyFile.write(dir, string(key))
}

// Fingerprint returns that of the key in a data directory.
func Fingerprint(dir string) (string, error) {
	key, err := serverKeyFile.readPrivate(dir)
	if err != nil {
		return "", fmt.Errorf("%s has no usable %s; is it the server's data directory? (%w)", dir, serverKeyFile.name, err)
	}
	return key.Public().Fingerprint(), nil
}

// WriteKeysBack gives a directory that was deleted or replaced the keys of the server that runs on it. Another server's key is set aside.
func WriteKeysBack(dir string, server *keys.Key, admission keys.AdmissionKey) error {
	if found, err := serverKeyFile.readPrivate(dir); err != nil || !bytes.Equal(found.Secret(), server.Secret()) {
		if _, err := store.SetAside(dir, serverKeyFile.name); err != nil {
			return err
		}
		if err := serverKeyFile.write(dir, hex.EncodeToString(server.Secret())); err != nil {
			return err
		}
	}
	return admissionKeyFile.write(dir, string(admission))
}

// RelayKey reads a relay's key, or makes one. Nothing depends on it, so one that is damaged is replaced.
func RelayKey(dir string) (*keys.Key, error) {
	if key, err := relayKeyFile.readPrivate(dir); err == nil {
		return key, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data directory; choose another with --data DIR: %w", err)
	}
	return relayKeyFile.createPrivate(dir)
}
