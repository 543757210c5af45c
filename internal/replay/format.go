// Package replay records all that a battle is given, and fights it again from that. docs/replays.md has the format.
package replay

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/motion"
)

const (
	// Extension ends a replay's file name.
	Extension = ".bsreplay"
	// DirName is their folder in a data directory.
	DirName = "replays"

	magic     = "BSREPLAY"
	version   = 2
	leadBytes = len(magic) + 2

	blockHeaderBytes = 9
	// maxChunkBytes bounds a chunk's contents. Its block may be a little larger.
	maxChunkBytes = 16 << 20
	maxBlockBytes = 2 * maxChunkBytes
	// maxSpan is more than any battle lasts.
	maxSpan = 7 * 24 * time.Hour
)

// The kinds of block. A reader skips others.
const (
	blockHeader  = 'H'
	blockChunk   = 'C'
	blockPlayers = 'P'
	blockEnd     = 'E'
)

// The steps in a chunk.
const (
	stepBegin byte = iota + 1
	stepEnd
	stepSeat
	stepLink
	stepUnlink
	stepSendAway
	stepUnseat
	stepFrame
	stepMessage
	stepTerms
	stepMode
	stepAbort
	stepCheck
	stepStaleness
	stepPause
	stepResume
)

// Header says which battle a replay has.
type Header struct {
	Key      string    `json:"key"`
	Battle   uint32    `json:"battle"`
	Lobby    string    `json:"lobby"`
	Location string    `json:"location"`
	Scene    string    `json:"scene"`
	Started  time.Time `json:"started"`
}

// opening is the header block.
type opening struct {
	Header
	FirstTick motion.Tick  `json:"first_tick"`
	Setup     battle.Setup `json:"setup"`
}

// resumption is the data of a stepResume, whose number is the ticks since the first.
type resumption struct {
	Setup battle.Setup
	Saved *battle.Saved
}

// ending is the end block. Only a battle with a result has one.
type ending struct {
	Ticks   int      `json:"ticks"`
	Players []string `json:"players"`
	Winner  string   `json:"winner"`
	Reason  string   `json:"reason"`
}

var (
	le = binary.LittleEndian

	// errCut means that no whole block follows.
	errCut = errors.New("the file ends here")
)

func appendLead(file []byte) []byte { return le.AppendUint16(append(file, magic...), version) }

// readLead returns the version of a file.
func readLead(file io.ReaderAt) (uint16, error) {
	var lead [leadBytes]byte
	if _, err := file.ReadAt(lead[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	if string(lead[:len(magic)]) != magic {
		return 0, errors.New("it is not a replay")
	}
	found := le.Uint16(lead[len(magic):])
	if found > version {
		return 0, fmt.Errorf("it has format %d, from a newer battlesync than this one, which reads up to %d", found, version)
	}
	return found, nil
}

func checksum(kind byte, body []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte{kind}), crc32.IEEETable, body)
}

func appendBlock(file []byte, kind byte, body []byte) []byte {
	file = le.AppendUint32(append(file, kind), uint32(len(body)))
	return append(le.AppendUint32(file, checksum(kind, body)), body...)
}

// readBlock returns the block at an offset, and the offset of the next.
func readBlock(file io.ReaderAt, offset int64) (kind byte, body []byte, next int64, err error) {
	var header [blockHeaderBytes]byte
	if _, err = file.ReadAt(header[:], offset); err == nil {
		size := le.Uint32(header[1:])
		if size > maxBlockBytes {
			return 0, nil, offset, errCut
		}
		// The size is believed only once the block's last byte is there.
		if _, err = file.ReadAt(make([]byte, 1), offset+blockHeaderBytes+int64(size)-1); err == nil {
			body = make([]byte, size)
			_, err = file.ReadAt(body, offset+blockHeaderBytes)
		}
	}
	if errors.Is(err, io.EOF) || err == nil && checksum(header[0], body) != le.Uint32(header[5:]) {
		return 0, nil, offset, errCut
	}
	return header[0], body, offset + blockHeaderBytes + int64(len(body)), err
}
