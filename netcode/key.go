package netcode

import (
	"crypto/ecdh"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"
)

const (
	keyBytes         = 32
	fingerprintBytes = 15
	// passwordRounds slows down an impostor who guesses at a proof that it has captured.
	passwordRounds = 50_000
)

var fingerprintEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// Key is a server's long-term X25519 key.
type Key struct {
	private *ecdh.PrivateKey
}

// NewKey makes a random key.
func NewKey() (*Key, error) {
	private, err := ecdh.X25519().GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	return &Key{private}, nil
}

// KeyFromSecret restores a key from what Secret returned.
func KeyFromSecret(secret []byte) (*Key, error) {
	private, err := ecdh.X25519().NewPrivateKey(secret)
	if err != nil {
		return nil, err
	}
	return &Key{private}, nil
}

// Secret returns the private half.
func (k *Key) Secret() []byte { return k.private.Bytes() }

// Public returns the half that clients learn.
func (k *Key) Public() PublicKey { return PublicKey(k.private.PublicKey().Bytes()) }

// PublicKey identifies a server.
type PublicKey [keyBytes]byte

// Fingerprint returns the key's short form, which ends a join string.
func (k PublicKey) Fingerprint() string {
	sum := sha256.Sum256(k[:])
	return fingerprintEncoding.EncodeToString(sum[:fingerprintBytes])
}

// SplitJoinString splits "host:port#fingerprint". The fingerprint is optional.
func SplitJoinString(join string) (address, fingerprint string, err error) {
	address, fingerprint, pinned := strings.Cut(strings.TrimSpace(join), "#")
	fingerprint = strings.ToLower(fingerprint)
	// The decoder skips line breaks and a stray last letter, which would later pass for another server's key.
	if raw, err := fingerprintEncoding.DecodeString(fingerprint); pinned && (err != nil || len(raw) != fingerprintBytes || fingerprintEncoding.EncodeToString(raw) != fingerprint) {
		return "", "", fmt.Errorf("join string %q: the part after # should be %d letters and digits; copy it again",
			join, fingerprintEncoding.EncodedLen(fingerprintBytes))
	}
	return address, fingerprint, nil
}

// Password is a stretched password, good for one server.
type Password []byte

// StretchPassword takes some milliseconds, on purpose.
func StretchPassword(password string, server PublicKey) (Password, error) {
	return pbkdf2.Key(sha256.New, password, server[:], passwordRounds, sha256.Size)
}

// Proof shows knowledge of the password on this connection, and is worthless on any other.
func (p Password) Proof(conn *Conn) []byte {
	mac := hmac.New(sha256.New, p)
	mac.Write(conn.handshakeHash)
	return mac.Sum(nil)
}
