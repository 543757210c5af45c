// Package handshake proves a client's address with a cookie, and agrees a connection's keys by Noise NK.
package handshake

import (
	"encoding/binary"

	"github.com/flynn/noise"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

// transportVersion covers the handshake and the envelope. The layouts of the probe
// and of the wrong-version reply are the same in every version.
const transportVersion = 1

// attemptID is a dialler's random name for one handshake. Every handshake datagram
// starts with its type and this ID, and goes on:
//
//	probe          magic, version (2), zeros up to the size of any reply
//	wrong version  oldest (2) and newest (2) version spoken
//	cookie         cookie, the server's public key
//	init           cookie, Noise NK's first message
//	response       Noise NK's second message, which carries the connection ID
type attemptID [8]byte

const (
	PrefixBytes = 1 + len(attemptID{})
	magic       = "battlesync"
	cookieBytes = 16

	probeBytes        = 96
	wrongVersionBytes = PrefixBytes + 4
	cookieReplyBytes  = PrefixBytes + cookieBytes + keys.KeyBytes
	initBytes         = PrefixBytes + cookieBytes + keys.KeyBytes + envelope.TagBytes
	responseBytes     = PrefixBytes + keys.KeyBytes + 4 + envelope.TagBytes
)

var cipherSuite = noise.NewCipherSuite(noise.DH25519, noise.CipherAESGCM, noise.HashSHA256)

func attemptOf(datagram []byte) attemptID { return attemptID(datagram[1:PrefixBytes]) }

func (id attemptID) header(kind byte) []byte {
	return append(append(make([]byte, 0, probeBytes), kind), id[:]...)
}

// versionedMagic opens a probe, and is the Noise prologue so that nobody can alter it unseen.
func versionedMagic(version uint16) []byte {
	return binary.LittleEndian.AppendUint16([]byte(magic), version)
}

func noiseConfig() noise.Config {
	return noise.Config{CipherSuite: cipherSuite, Pattern: noise.HandshakeNK, Prologue: versionedMagic(transportVersion)}
}

// Session is what a handshake leaves both ends with.
type Session struct {
	ID                  uint32
	Peer                udp.Peer
	SendKey, ReceiveKey [32]byte
	// Hash is the same at both ends, and at no other connection's.
	Hash      []byte
	ServerKey keys.PublicKey

	cookie   [cookieBytes]byte
	response []byte
}
