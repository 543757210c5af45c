package csharp_test

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
)

// cryptoCases are lines for the peer CryptoAnswers, and what Go answers to each.
type cryptoCases struct {
	*testing.T
	source    *rand.ChaCha8
	questions []string
	answers   []string
}

func TestCryptoAgreesWithGo(t *testing.T) {
	c := &cryptoCases{T: t, source: rand.NewChaCha8([32]byte{1})}
	for i := range 60 {
		c.addX25519(c.random(32))
		key := keys.PublicKey(c.random(32))
		c.add([]byte(key.Fingerprint()), nil, "fingerprint", key[:])

		secret, salt := c.random(3*i), c.random(i)
		derived, err := pbkdf2.Key(sha256.New, string(secret), salt, i+1, 32)
		c.add(derived, err, "pbkdf2", secret, salt, []byte{byte(i + 1)})
		derived, err = hkdf.Key(sha256.New, secret, salt, "", 64)
		c.add(derived, err, "hkdf", salt, secret)
	}
	// Around 0 and the prime lie points of low order, and second spellings of others.
	for low := range byte(24) {
		c.addX25519(append([]byte{low}, make([]byte, 31)...))
		c.addX25519(append([]byte{255 - low}, bytes.Repeat([]byte{255}, 31)...))
	}
	for size := range netcode.MaxDatagramBytes {
		key, nonce, associated, text := c.random(32), c.random(12), c.random(size%41), c.random(size)
		block, err := aes.NewCipher(key)
		testkit.Must(t, err)
		gcm, err := cipher.NewGCM(block)
		testkit.Must(t, err)
		c.add(gcm.Seal(nil, nonce, text, associated), nil, "gcm", key, nonce, associated, text)
	}
	password, key := "Калрадия ⚔ 🐎", keys.PublicKey(c.random(32))
	stretched, err := keys.StretchPassword(password, key)
	c.add(stretched, err, "stretch", key[:], []byte(password))

	onEachPlatform(t, func(t *testing.T, p platform) {
		got := strings.Fields(string(p.peer(t, []byte(strings.Join(c.questions, "\n")), "CryptoAnswers")))
		if len(got) != len(c.answers) {
			t.Fatalf("%d answers to %d questions", len(got), len(c.answers))
		}
		for i, want := range c.answers {
			if got[i] != want {
				t.Fatalf("%s\ngives %s\nwant  %s", c.questions[i], got[i], want)
			}
		}
	})
}

func (c *cryptoCases) random(size int) []byte {
	data := make([]byte, size)
	_, _ = c.source.Read(data) // never fails
	return data
}

func (c *cryptoCases) add(answer []byte, err error, function string, arguments ...[]byte) {
	testkit.Must(c, err)
	for _, argument := range arguments {
		function += " " + cryptoHex(argument)
	}
	c.questions, c.answers = append(c.questions, function), append(c.answers, cryptoHex(answer))
}

func (c *cryptoCases) addX25519(point []byte) {
	secret, err := ecdh.X25519().NewPrivateKey(c.random(32))
	testkit.Must(c, err)
	public, err := ecdh.X25519().NewPublicKey(point)
	testkit.Must(c, err)
	shared, _ := secret.ECDH(public) // a refusal is an answer too
	c.add(shared, nil, "x25519", secret.Bytes(), point)
}

func cryptoHex(data []byte) string {
	if len(data) == 0 {
		return "-"
	}
	return fmt.Sprintf("%x", data)
}
