// Package keys has a server's key, its password and admission key, and the join string that names them.
package keys

import (
	"crypto/ecdh"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"strings"
)

const (
	KeyBytes         = 32
	FingerprintBytes = 15
	// An admission key can be guessed only online, at the rate of handshakes.
	admissionKeyBytes = 10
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
type PublicKey [KeyBytes]byte

// Fingerprint returns the key's short form, which follows the # of a join string.
func (k PublicKey) Fingerprint() string {
	sum := sha256.Sum256(k[:])
	return fingerprintEncoding.EncodeToString(sum[:FingerprintBytes])
}

// Password is a stretched password, good for one server.
type Password []byte

// StretchPassword takes some milliseconds, on purpose.
func StretchPassword(password string, server PublicKey) (Password, error) {
	return pbkdf2.Key(sha256.New, password, server[:], passwordRounds, sha256.Size)
}

// Proof shows knowledge of the password on one connection, and is worthless on any other.
func (p Password) Proof(handshakeHash []byte) []byte {
	mac := hmac.New(sha256.New, p)
	mac.Write(handshakeHash)
	return mac.Sum(nil)
}

// AdmissionKey is the random secret that a join string carries, in lower case. It travels only as a proof.
type AdmissionKey string

// NewAdmissionKey makes a random one.
func NewAdmissionKey() AdmissionKey {
	secret := make([]byte, admissionKeyBytes)
	_, _ = rand.Read(secret) // never fails
	return AdmissionKey(fingerprintEncoding.EncodeToString(secret))
}

// ParseAdmissionKey takes either case.
func ParseAdmissionKey(text string) (key AdmissionKey, valid bool) {
	text = strings.ToLower(text)
	return AdmissionKey(text), encodes(text, admissionKeyBytes)
}

// Proof is as a Password's. A random key needs no stretching.
func (k AdmissionKey) Proof(handshakeHash []byte) []byte { return Password(k).Proof(handshakeHash) }

// encodes reports whether text is the one spelling of so many bytes. The decoder alone skips line breaks and a stray last letter.
func encodes(text string, sizeBytes int) bool {
	raw, err := fingerprintEncoding.DecodeString(text)
	return err == nil && len(raw) == sizeBytes && fingerprintEncoding.EncodeToString(raw) == text
}

// RawFingerprint returns the bytes of a fingerprint that is well formed.
func RawFingerprint(fingerprint string) (raw [FingerprintBytes]byte) {
	data, _ := fingerprintEncoding.DecodeString(fingerprint)
	copy(raw[:], data)
	return raw
}

// SharedWith returns a secret that only the holders of the two keys can work out. The purpose keeps it from being of use for any other.
func (k *Key) SharedWith(other PublicKey, purpose string) (Password, error) {
	public, _ := ecdh.X25519().NewPublicKey(other[:]) // only a wrong size fails
	shared, err := k.private.ECDH(public)
	return Password(shared).Proof([]byte(purpose)), err
}
