// Package journal keeps a scene's records, so that it can be resumed: a checkpoint, and the changes since. docs/storage.md has the format.
package journal

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

const (
	magic   = "BSJOURNAL"
	version = 1
	// A block's header has its body's size, the bytes of the segment that were synced when it was written, the body's checksum, and its own.
	headerBytes = 16
)

// The ways in which records fall short. With any but ErrMissing, there may be some all the same.
var (
	ErrMissing = errors.New("its records are missing")
	ErrDamaged = errors.New("its records are damaged")
	ErrStale   = errors.New("its records stop where they could no longer be written")
)

var (
	le   = binary.LittleEndian
	lead = le.AppendUint16([]byte(magic), version)
)

// Segment is a checkpoint and the records that follow it.
type Segment struct {
	Data []byte
	// Stale means that the scene is known to have gone on without it.
	Stale bool
}

// headerSum covers the block's offset, so that no copy of a block within a body passes for one.
func headerSum(header []byte, offset int) uint32 {
	return crc32.Update(uint32(offset), crc32.IEEETable, header[:headerBytes-4])
}

func appendBlock(data []byte, offset, syncedBytes int, body []byte) []byte {
	start := len(data)
	data = le.AppendUint32(le.AppendUint32(le.AppendUint32(data, uint32(len(body))), uint32(syncedBytes)), crc32.ChecksumIEEE(body))
	return append(le.AppendUint32(data, headerSum(data[start:], offset)), body...)
}

func headerAt(segment []byte, offset int) (bodyBytes, syncedBytes int, ok bool) {
	header := segment[offset:]
	if len(header) < headerBytes || le.Uint32(header[12:]) != headerSum(header, offset) {
		return 0, 0, false
	}
	return int(le.Uint32(header)), int(le.Uint32(header[4:])), true
}

// Extent is how much of a segment can be relied on.
type Extent struct {
	// WholeBytes have no fault. SyncedBytes were on the disk, so if they are more, the rest is damaged, and not just torn by a power cut.
	WholeBytes, SyncedBytes int
}

// Scan returns the bodies of a segment's blocks, as far as they are whole.
func Scan(segment []byte) (bodies [][]byte, extent Extent) {
	if bytes.HasPrefix(segment, lead) {
		extent.WholeBytes = len(lead)
	}
	for offset := len(lead); offset < len(segment); offset++ {
		bodyBytes, syncedBytes, ok := headerAt(segment, offset)
		if !ok {
			continue
		}
		extent.SyncedBytes = max(extent.SyncedBytes, syncedBytes)
		body := segment[offset+headerBytes:]
		if offset == extent.WholeBytes && bodyBytes <= len(body) && crc32.ChecksumIEEE(body[:bodyBytes]) == le.Uint32(segment[offset+8:]) {
			bodies, extent.WholeBytes = append(bodies, body[:bodyBytes]), offset+headerBytes+bodyBytes
			offset = extent.WholeBytes - 1
		}
	}
	return bodies, extent
}

// Read returns the newest checkpoint that is whole, and the records after it. The segments are oldest first.
func Read[Record any](segments []Segment) (records []*Record, err error) {
	err = ErrMissing
	for _, segment := range slices.Backward(segments) {
		bodies, extent := Scan(segment.Data)
		records, undecodable := decode[Record](bodies)
		switch found, named := bytes.CutPrefix(segment.Data, []byte(magic)); {
		case named && len(found) >= 2 && le.Uint16(found) > version && extent.SyncedBytes > 0:
			return nil, fmt.Errorf("%w, or from a newer battlesync than this one", ErrDamaged)
		case undecodable || extent.SyncedBytes > extent.WholeBytes:
			err = ErrDamaged
		case len(records) == 0 || errors.Is(err, ErrDamaged): // one whose checkpoint is torn has not replaced the one before
		case segment.Stale:
			err = ErrStale
		default:
			err = nil
		}
		if len(records) > 0 {
			return records, err
		}
	}
	return nil, err
}

func decode[Record any](bodies [][]byte) (records []*Record, undecodable bool) {
	stream := new(bytes.Buffer)
	decoder := gob.NewDecoder(stream)
	for _, body := range bodies {
		if len(body) == 0 { // it only says what was synced
			continue
		}
		stream.Write(body)
		record := new(Record)
		if err := decoder.Decode(record); err != nil {
			return records, true
		}
		records = append(records, record)
	}
	return records, false
}

// encoder makes the blocks of one segment.
type encoder struct {
	gob                        *gob.Encoder
	body                       bytes.Buffer
	sizeBytes, checkpointBytes int
}

func newEncoder() *encoder {
	e := &encoder{}
	e.gob = gob.NewEncoder(&e.body)
	return e
}

// appendRecord takes nil for an empty block.
func (e *encoder) appendRecord(data []byte, record any, syncedBytes int) ([]byte, error) {
	e.body.Reset()
	if record != nil {
		if err := e.gob.Encode(record); err != nil {
			return nil, err
		}
	}
	if e.sizeBytes == 0 {
		data, e.sizeBytes, e.checkpointBytes = append(data, lead...), len(lead), e.body.Len()
	}
	data = appendBlock(data, e.sizeBytes, syncedBytes, e.body.Bytes())
	e.sizeBytes += headerBytes + e.body.Len()
	return data, nil
}
