package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// fetchPatience outlasts the server's. After a restart of the server, a sender has reshareWithin to offer its file again.
	fetchPatience, reshareWithin = 6 * time.Minute, 15 * time.Second
	// keptOffers are more than a server has transfers.
	keptOffers = 128
	// The server is told of each blocksPerReport that are stored.
	blocksPerReport = 4
)

// FileOffer is a file that another player wants to send.
type FileOffer struct {
	From   ID
	Sender string
	// Name is the sender's text. Do not make a path of it.
	Name      string
	SizeBytes int64
	SHA256    [sha256.Size]byte

	id wire.TransferID
}

type transfers struct {
	outgoing map[wire.TransferID]*outgoingFile
	incoming []*incomingFile // oldest first
}

type incomingFile struct {
	FileOffer
	isTaken, isFetching bool
	// received counts the blocks that are stored or waiting.
	received uint32
	waiting  [][]byte
	giveUpAt time.Time
	// verdict is kept once it is over, in case a break loses it.
	verdict *wire.EndTransfer
	err     error
	news    chan struct{}
}

func (c *Client) incomingFile(from ID, id wire.TransferID) *incomingFile {
	if i := slices.IndexFunc(c.incoming, func(in *incomingFile) bool { return in.From == from && in.id == id }); i >= 0 {
		return c.incoming[i]
	}
	return nil
}

// DeclineFile answers FileOffered.
func (c *Client) DeclineFile(offer FileOffer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if in := c.incomingFile(offer.From, offer.id); in != nil && !in.isTaken {
		c.conclude(in, wire.ReasonDeclined)
	}
}

// FetchFile answers FileOffered, and returns once the file is whole, checked and at the path, in place of any that was there.
// Until then it grows beside it, as a .part file, from which a later offer of the same file goes on. Ending the context cancels it. Progress may be nil.
func (c *Client) FetchFile(ctx context.Context, offer FileOffer, path string, progress func(bytes, ofBytes int64)) error {
	c.mu.Lock()
	in := c.incomingFile(offer.From, offer.id)
	isOpen := in != nil && !in.isTaken && in.verdict == nil
	if isOpen {
		in.isTaken = true
	}
	c.mu.Unlock()
	if !isOpen {
		return &RefusedError{wire.ReasonNoSuchTransfer, "that file is no longer on offer"}
	}
	partPath := fmt.Sprintf("%s.%x.part", path, offer.SHA256[:4])
	var part *os.File
	err := os.MkdirAll(filepath.Dir(path), 0o750)
	if err == nil {
		part, err = os.OpenFile(partPath, os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err == nil {
		err = errors.Join(c.download(ctx, in, part, progress), part.Close())
	}
	if err == nil {
		err = os.Rename(partPath, path)
	}
	var why Reason
	if refusal, isRefusal := errors.AsType[*RefusedError](err); isRefusal {
		why = refusal.Reason
	} else if ctx.Err() != nil && err != nil {
		why = wire.ReasonCancelled
	} else if err != nil {
		why = wire.ReasonFileError
	}
	if why == wire.ReasonCancelled || why == wire.ReasonBadChecksum {
		_ = os.Remove(partPath) // the first error is the one to tell
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conclude(in, why)
	return err
}

// reopen keeps the whole blocks of an earlier try, and returns how many.
func reopen(part *os.File, file *wire.FileInfo, checksum hash.Hash) (stored uint32, err error) {
	info, err := part.Stat()
	if err != nil {
		return 0, err
	}
	stored = uint32(min(info.Size(), int64(file.SizeBytes)) / wire.BlockBytes)
	if err := part.Truncate(file.BytesBefore(stored)); err != nil {
		return 0, err
	}
	_, err = io.Copy(checksum, part)
	return stored, err
}

func (c *Client) download(ctx context.Context, in *incomingFile, part *os.File, progress func(int64, int64)) error {
	file, checksum := &wire.FileInfo{SizeBytes: uint32(in.SizeBytes)}, sha256.New()
	stored, err := reopen(part, file, checksum)
	if err != nil {
		return err
	}
	c.mu.Lock()
	in.isFetching, in.received = true, stored
	c.beginFetch(in)
	c.mu.Unlock()
	for stored < file.Blocks() {
		block, err := c.nextBlock(ctx, in)
		if err != nil {
			return err
		}
		if _, err := io.MultiWriter(part, checksum).Write(block); err != nil {
			return err
		}
		stored++
		if stored%blocksPerReport == 0 {
			c.mu.Lock()
			_ = c.send(netcode.Events, &wire.Fetch{From: in.From, ID: in.id, Stored: stored}) // always well-formed
			c.mu.Unlock()
		}
		if progress != nil {
			progress(file.BytesBefore(stored), in.SizeBytes)
		}
	}
	if !bytes.Equal(checksum.Sum(nil), in.SHA256[:]) {
		return &RefusedError{wire.ReasonBadChecksum, "the file is not what was offered; it may have changed while it was sent"}
	}
	return part.Sync()
}

func (c *Client) nextBlock(ctx context.Context, in *incomingFile) (block []byte, err error) {
	for err = ctx.Err(); err == nil; {
		c.mu.Lock()
		if len(in.waiting) > 0 {
			block, in.waiting[0], in.waiting = in.waiting[0], nil, in.waiting[1:]
		}
		giveUpAt, failure := in.giveUpAt, in.err
		c.mu.Unlock()
		switch {
		case block != nil:
			return block, nil
		case failure != nil:
			return nil, failure
		case !time.Now().Before(giveUpAt):
			return nil, &RefusedError{wire.ReasonTimedOut, "the file has stopped coming"}
		}
		patience, stop := context.WithDeadline(ctx, giveUpAt)
		err = c.await(patience, in.news)
		stop()
		if errors.Is(err, context.DeadlineExceeded) {
			err = ctx.Err()
		}
	}
	return nil, err
}

func (c *Client) beginFetch(in *incomingFile) {
	in.giveUpAt = time.Now().Add(fetchPatience)
	_ = c.send(netcode.Events, &wire.Fetch{From: in.From, ID: in.id, Stored: in.received, Begins: true}) // always well-formed
}

func (c *Client) conclude(in *incomingFile, why Reason) {
	if in.verdict == nil {
		in.verdict, in.isFetching, in.waiting = &wire.EndTransfer{From: in.From, ID: in.id, Reason: why}, false, nil
		_ = c.send(netcode.Events, in.verdict) // always well-formed
	}
}

func (c *Client) onShared(m *wire.Shared) {
	switch in := c.incomingFile(m.From, m.File.ID); {
	case in != nil && in.verdict != nil:
		_ = c.send(netcode.Events, in.verdict) // always well-formed
	case in != nil && in.isFetching:
		c.beginFetch(in)
	case in == nil && len(m.File.SHA256) == sha256.Size && m.File.SizeBytes <= wire.MaxFileBytes:
		if i := slices.IndexFunc(c.incoming, func(old *incomingFile) bool { return old.verdict != nil || !old.isTaken }); i >= 0 && len(c.incoming) >= keptOffers {
			c.incoming = slices.Delete(c.incoming, i, i+1)
		}
		offer := FileOffer{m.From, m.Name, m.File.Name, int64(m.File.SizeBytes), [sha256.Size]byte(m.File.SHA256), m.File.ID}
		c.incoming = append(c.incoming, &incomingFile{FileOffer: offer, news: make(chan struct{}, 1)})
		c.push(FileOffered{offer})
	}
}

func (c *Client) onFileBlock(m *wire.FileBlock) {
	if in := c.incomingFile(m.From, m.ID); in != nil && in.isFetching && m.Number == in.received && len(in.waiting) < 4*wire.TransferWindow {
		in.waiting, in.received, in.giveUpAt = append(in.waiting, m.Data), in.received+1, time.Now().Add(fetchPatience)
		notify(in.news)
	}
}

func (c *Client) onEndTransfer(m *wire.EndTransfer) {
	switch in := c.incomingFile(m.From, m.ID); {
	case in == nil || in.verdict != nil:
	case m.Reason == wire.ReasonNoSuchTransfer:
		in.giveUpAt = time.Now().Add(reshareWithin)
		notify(in.news)
	default:
		c.failIncoming(in, &RefusedError{cmp.Or(m.Reason, wire.ReasonCancelled), "the file's transfer has ended"})
	}
}

func (c *Client) failIncoming(in *incomingFile, err *RefusedError) {
	in.err = err
	notify(in.news)
	if in.isTaken {
		return
	}
	in.verdict = &wire.EndTransfer{From: in.From, ID: in.id, Reason: err.Reason}
	if !c.queue.retract(func(e Event) bool { return e == FileOffered{in.FileOffer} }) {
		c.push(FileOfferEnded{in.FileOffer, err.Reason})
	}
}

// resumeTransfers follows each welcome.
func (c *Client) resumeTransfers() {
	for _, out := range c.outgoing {
		if c.resumed {
			c.share(out)
		} else {
			out.err = &RefusedError{wire.ReasonInterrupted, "the server no longer knows this player"}
		}
		notify(out.news)
	}
	for _, in := range c.incoming {
		if !c.resumed && in.verdict == nil {
			c.failIncoming(in, &RefusedError{wire.ReasonInterrupted, "the server no longer knows this player"})
		} else if in.isFetching {
			c.beginFetch(in)
		}
	}
}
