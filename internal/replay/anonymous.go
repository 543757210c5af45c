package replay

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

// WriteAnonymous copies a replay without its lobby's invite code, and with each player named by its number.
// The copy verifies as the original does. It is cut short where it would outgrow maxBytes.
func WriteAnonymous(w io.Writer, s Summary, maxBytes int64) (isCut bool, err error) {
	a := &anonymiser{reader: &Player{Summary: s, next: s.firstBlock}}
	a.deflater, _ = flate.NewWriter(nil, flate.BestSpeed) // a valid level
	header := s.opening
	header.Lobby = ""
	blocks := appendBlock(le.AppendUint16([]byte(magic), s.version), blockHeader, jsonOf(header))
	err = withFile(s.Path, func(file *os.File) error {
		for {
			if maxBytes -= int64(len(blocks)); maxBytes < 0 {
				isCut = true
				return nil
			}
			if _, err := w.Write(blocks); err != nil {
				return err
			}
			if blocks, err = a.nextBlocks(file); errors.Is(err, errCut) {
				return nil
			} else if err != nil {
				return err
			}
		}
	})
	return isCut, err
}

func jsonOf(value any) []byte {
	data, _ := json.Marshal(value) // plain, finite fields
	return data
}

type anonymiser struct {
	// reader only takes chunks apart.
	reader   *Player
	deflater *flate.Writer
	players  []string
}

// nextBlocks returns what stands for the file's next block. That is nothing for a kind which it does not know.
func (a *anonymiser) nextBlocks(file io.ReaderAt) (blocks []byte, err error) {
	kind, body, next, err := readBlock(file, a.reader.next)
	if err != nil {
		return nil, err
	}
	switch kind {
	case blockChunk:
		known := len(a.players)
		if body, err = a.chunk(body); err != nil {
			return nil, err
		}
		if len(a.players) > known {
			blocks = appendBlock(blocks, blockPlayers, jsonOf(a.players))
		}
		blocks = appendBlock(blocks, blockChunk, body)
	case blockEnd:
		var end ending
		if len(body) < 4 || json.Unmarshal(body[:len(body)-4], &end) != nil {
			return nil, errNonsense
		}
		end.Players = a.players
		body = jsonOf(end)
		blocks = appendBlock(blocks, blockEnd, le.AppendUint32(body, uint32(blockHeaderBytes+len(body)+4)))
	}
	a.reader.next = next
	return blocks, nil
}

func (a *anonymiser) chunk(original []byte) ([]byte, error) {
	if err := a.reader.readChunk(); err != nil {
		return nil, err
	}
	body := bytes.NewBuffer(slices.Concat(original[:8], a.reader.frames))
	var steps []byte
	for len(a.reader.steps) > 0 {
		step, number, data, err := a.reader.cutStep()
		if err == nil {
			data, err = a.stepData(step, data)
		}
		if err != nil {
			return nil, err
		}
		steps = binary.AppendUvarint(binary.AppendUvarint(append(steps, step), number), uint64(len(data)))
		if step != stepFrame {
			steps = append(steps, data...)
		}
	}
	a.deflater.Reset(body)
	_, _ = a.deflater.Write(steps) // into memory
	_ = a.deflater.Close()
	return body.Bytes(), nil
}

func (a *anonymiser) stepData(step byte, data []byte) ([]byte, error) {
	switch step {
	case stepSeat:
		message, err := a.reader.codec.Decode(data)
		member, isMember := message.(*wire.Member)
		if err != nil || !isMember {
			return nil, errNonsense
		}
		a.rename(reflect.ValueOf(member))
		return wire.Marshal(member)
	case stepResume:
		var r resumption
		if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&r); err != nil {
			return nil, errNonsense
		}
		a.rename(reflect.ValueOf(&r))
		var encoded bytes.Buffer
		err := gob.NewEncoder(&encoded).Encode(r)
		return encoded.Bytes(), err
	}
	return data, nil
}

func alias(player wire.ClientID) string { return fmt.Sprint("Player ", player) }

// rename finds players' names and IDs by their types, wherever a saved battle has them.
func (a *anonymiser) rename(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		a.rename(v.Elem())
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			a.rename(v.Index(i))
		}
	case reflect.Struct:
		if !v.CanSet() {
			return // it is not exported, and so not stored
		}
		a.renameRecord(v.Addr().Interface())
		for i := range v.NumField() {
			a.rename(v.Field(i))
		}
	}
}

func (a *anonymiser) renameRecord(record any) {
	switch r := record.(type) {
	case *wire.Member:
		r.Name = alias(r.ID)
		if r.ID != 0 && !r.Spectator && !slices.Contains(a.players, r.Name) && len(a.players) < wire.MaxParties {
			a.players = append(a.players, r.Name)
		}
	case *wire.Party:
		if r.Player != 0 {
			r.Name = alias(r.Player)
		}
	case *wire.Casualties:
		if r.Player != 0 {
			r.Name = alias(r.Player)
		}
	case *wire.Score:
		r.PlayerID = ""
	}
}
