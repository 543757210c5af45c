package client

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// ReceiverError is why one player has not got a file.
type ReceiverError struct {
	Player ID
	Reason Reason
}

func (e *ReceiverError) Error() string {
	return fmt.Sprintf("player %d has not got the file: %s", e.Player, e.Reason)
}

type outgoingFile struct {
	wire.FileInfo
	receivers map[ID]wire.Fetched
	pulled    []uint32
	err       error
	news      chan struct{}
}

// SendFile offers a file of up to 256 MB to others in the lobby, who get a FileOffered event, and returns once each has it or will not.
// It goes on after a break, and uses the bandwidth that battles leave. Ending the context cancels it. Progress may be nil.
// The error has a *ReceiverError for each player who has not got the file.
func (c *Client) SendFile(ctx context.Context, path string, to []ID, progress func(player ID, bytes, ofBytes int64)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	checksum := sha256.New()
	size, err := io.Copy(checksum, io.LimitReader(file, wire.MaxFileBytes+1))
	if err != nil {
		return err
	}
	if size > wire.MaxFileBytes || len(to) > wire.MaxReceivers {
		return &RefusedError{wire.ReasonTooLarge, fmt.Sprintf("a file may have %d MB, and go to %d players", wire.MaxFileBytes>>20, wire.MaxReceivers)}
	}
	out := &outgoingFile{
		FileInfo:  wire.FileInfo{ID: wire.TransferID(rand.Uint32()), Name: filepath.Base(path), SizeBytes: uint32(size), SHA256: checksum.Sum(nil)},
		receivers: map[ID]wire.Fetched{}, news: make(chan struct{}, 1),
	}
	for _, player := range to {
		out.receivers[player] = wire.Fetched{}
	}
	c.mu.Lock()
	delete(out.receivers, c.id) // so that a lobby's whole list will do
	c.outgoing[out.ID] = out
	c.share(out)
	c.mu.Unlock()
	why := wire.ReasonCancelled
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.outgoing, out.ID)
		_ = c.send(netcode.Events, &wire.EndTransfer{From: c.id, ID: out.ID, Reason: why}) // always well-formed
	}()
	err = c.upload(ctx, out, file, progress)
	if _, unreadable := errors.AsType[*os.PathError](err); unreadable {
		why = wire.ReasonFileError
	}
	return err
}

// share is said again on each connection.
func (c *Client) share(out *outgoingFile) {
	request := &wire.Share{File: out.FileInfo}
	for _, player := range slices.Sorted(maps.Keys(out.receivers)) {
		if !out.receivers[player].Over {
			request.To = append(request.To, player)
		}
	}
	out.pulled = nil
	err := c.request(request, func(reply wire.Message) {
		out.err = refusalIn(reply)
		notify(out.news)
	})
	if !errors.Is(err, ErrInterrupted) {
		out.err = err
	}
}

func (c *Client) upload(ctx context.Context, out *outgoingFile, file *os.File, progress func(ID, int64, int64)) error {
	told, buffer := map[ID]uint32{}, make([]byte, wire.BlockBytes)
	for {
		c.mu.Lock()
		receivers, err := maps.Clone(out.receivers), out.err
		var block *wire.FileBlock
		if len(out.pulled) > 0 && c.conn.Backlog(netcode.Bulk) < max(c.conn.LookaheadBytes(), wire.BlockBytes) {
			block, out.pulled = &wire.FileBlock{ID: out.ID, Number: out.pulled[0]}, out.pulled[1:]
		}
		c.mu.Unlock()
		isOver, failures := len(receivers) > 0, []error(nil)
		for _, player := range slices.Sorted(maps.Keys(receivers)) {
			r := receivers[player]
			if progress != nil && r.Stored != told[player] {
				told[player] = r.Stored
				progress(player, out.BytesBefore(r.Stored), int64(out.SizeBytes))
			}
			isOver = isOver && r.Over
			if r.Reason != "" {
				failures = append(failures, &ReceiverError{player, r.Reason})
			}
		}
		switch {
		case isOver:
			return errors.Join(failures...)
		case err != nil:
			return err
		case block != nil && ctx.Err() == nil:
			err = c.sendBlock(out, file, block, buffer)
		default:
			err = c.await(ctx, out.news)
		}
		if err != nil {
			return err
		}
	}
}

func (c *Client) sendBlock(out *outgoingFile, file *os.File, block *wire.FileBlock, buffer []byte) error {
	block.Data = buffer[:out.BytesBefore(block.Number+1)-out.BytesBefore(block.Number)]
	if _, err := file.ReadAt(block.Data, out.BytesBefore(block.Number)); err != nil {
		return &os.PathError{Op: "send", Path: file.Name(), Err: err}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.send(netcode.Bulk, block)
}

func (c *Client) await(ctx context.Context, news <-chan struct{}) error {
	select {
	case <-news:
		return nil
	case <-c.done:
		return c.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Client) onPull(m *wire.Pull) {
	if out := c.outgoing[m.ID]; out != nil && len(out.pulled) <= wire.MaxPulledBlocks {
		out.pulled = append(out.pulled, slices.DeleteFunc(m.Blocks, func(block uint32) bool { return block >= out.Blocks() })...)
	}
}

func (c *Client) onFetched(m *wire.Fetched) {
	out := c.outgoing[m.ID]
	if out == nil {
		return
	}
	if earlier, isReceiver := out.receivers[m.Player]; isReceiver && !earlier.Over {
		if m.Over && m.Reason == "" {
			m.Stored = out.Blocks()
		}
		out.receivers[m.Player] = *m
		notify(out.news)
	}
}

// feedTransfers comes before each flush. The blocks that it leads to go with the next.
func (c *Client) feedTransfers() {
	transfer := netcode.NoTransfer
	for _, out := range c.outgoing {
		transfer = netcode.FreeTransfer
		if len(out.pulled) > 0 {
			notify(out.news)
		}
	}
	if transfer != netcode.NoTransfer && slices.ContainsFunc(c.battles, func(b *Battle) bool { return !b.hasEnded() }) {
		transfer = netcode.YieldingTransfer
	}
	c.conn.SetTransfer(transfer)
}
