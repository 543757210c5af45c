package replay

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/battlesync/battlesync/netcode/wire"
)

// chunk is about a second of a battle, on its way to the disk.
type chunk struct {
	tape          *tape
	steps, frames []byte
	ticks         int // from the battle's start to the chunk's end
	players       []string
	last          bool
	result        *wire.Result
}

var chunkPool = sync.Pool{New: func() any { return new(chunk) }}

func newChunk() *chunk {
	c := chunkPool.Get().(*chunk)
	*c = chunk{steps: c.steps[:0], frames: c.frames[:0]}
	return c
}

func (c *chunk) sizeBytes() int { return len(c.steps) + len(c.frames) }

// tape is one replay that is being written.
type tape struct {
	shelf   *Shelf
	opening opening
	name    string
	stopped atomic.Bool
	// resumes is set until the shelf has looked for the file's earlier part.
	resumes bool

	// The rest is the shelf's goroutine's.
	file         io.WriteCloser
	sizeBytes    int64
	namesWritten int
	earlierNames []string
}

// append takes the chunk over, and fails once the recording has stopped.
func (t *tape) append(c *chunk) bool {
	c.tape = t
	if !t.stopped.Load() && !t.shelf.enqueue(c) {
		t.abandon("the disk does not keep up")
	}
	return !t.stopped.Load()
}

// abandon leaves the replay cut short.
func (t *tape) abandon(why string) {
	t.shelf.complain(t, why)
	t.shelf.enqueue(&chunk{tape: t, last: true})
}

// reopen goes on after the last whole block of a file, but before any ending. It does nothing if there is no file.
func (t *tape) reopen(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	t.file = file
	for offset := int64(leadBytes); ; offset = t.sizeBytes {
		kind, body, next, err := readBlock(file, offset)
		if errors.Is(err, errCut) || kind == blockEnd {
			break
		} else if err != nil {
			return err
		}
		if kind == blockPlayers {
			_ = json.Unmarshal(body, &t.earlierNames) // failing that, it lists those who are still there
		}
		t.sizeBytes = next
	}
	_, err = file.Seek(t.sizeBytes, io.SeekStart)
	return errors.Join(err, file.Truncate(t.sizeBytes))
}

// encoder turns chunks into blocks.
type encoder struct {
	deflater *flate.Writer
	body     bytes.Buffer
	blocks   []byte
}

// encode returns what a chunk adds to its file, which is valid until the next call.
func (e *encoder) encode(c *chunk) []byte {
	t, blocks := c.tape, e.blocks[:0]
	text := func(value any) []byte {
		data, _ := json.Marshal(value) // plain, finite fields
		return data
	}
	if t.sizeBytes == 0 {
		blocks = appendBlock(appendLead(blocks), blockHeader, text(t.opening))
	}
	names := slices.Concat(t.earlierNames, slices.DeleteFunc(slices.Clone(c.players), func(name string) bool { return slices.Contains(t.earlierNames, name) }))
	if len(names) > t.namesWritten {
		blocks, t.namesWritten = appendBlock(blocks, blockPlayers, text(names)), len(names)
	}
	if e.deflater == nil {
		e.deflater, _ = flate.NewWriter(nil, flate.BestSpeed) // a valid level
	}
	e.body.Reset()
	e.body.Write(le.AppendUint32(le.AppendUint32(nil, uint32(c.ticks)), uint32(len(c.frames))))
	e.body.Write(c.frames)
	e.deflater.Reset(&e.body)
	_, _ = e.deflater.Write(c.steps) // into memory
	_ = e.deflater.Close()
	blocks = appendBlock(blocks, blockChunk, e.body.Bytes())
	if c.result != nil {
		body := text(ending{c.ticks, names, c.result.Winner.Name(), string(c.result.Reason)})
		blocks = appendBlock(blocks, blockEnd, le.AppendUint32(body, uint32(blockHeaderBytes+len(body)+4)))
	}
	e.blocks = blocks
	return blocks
}
