package bus

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/battlesync/battlesync/internal/journal"
)

// A scene's journal is one subject. Each message expects the sequence number of the one before, so once
// another node has written its claim there, the former can write no more.

const (
	recordsName, recordPrefix = "battlesync_records", "battlesync.record."
	// recordLifetime is far beyond that of a segment. It clears away what is left of scenes that have ended.
	recordLifetime = 24 * time.Hour
	// pieceBytes is well within NATS's usual limit on a message.
	pieceBytes = 256 << 10
	// loadPatience is for a NATS that is slow or reconnecting.
	loadPatience = 10 * time.Second

	epochHeader, holderHeader, beginsHeader = "Battlesync-Epoch", "Battlesync-Holder", "Battlesync-Begins"
)

// Records is a journal.Medium in JetStream.
type Records struct {
	link            *Link
	subject, holder string
	epoch           int

	// isClaimed is set while last is the subject's newest sequence number, as far as the holder knows.
	isClaimed, wasClaimed bool
	last                  uint64
	// segmentStart is the sequence number before which all can be purged, until that is done.
	segmentStart atomic.Uint64
}

// Records returns a scene's, for a node that has been given it in an epoch.
func (l *Link) Records(key, holder string, epoch int) *Records {
	return &Records{link: l, subject: recordPrefix + key, holder: holder, epoch: epoch}
}

func (r *Records) openStream(ctx context.Context) (jetstream.Stream, error) {
	return r.link.openStream(ctx, jetstream.StreamConfig{Name: recordsName, Subjects: []string{recordPrefix + "*"}, MaxAge: recordLifetime, Storage: jetstream.FileStorage})
}

func (r *Records) claim() error {
	if !r.link.Connected() {
		return nats.ErrConnectionReconnecting
	}
	ctx, cancel := context.WithTimeout(context.Background(), storePatience)
	defer cancel()
	stream, err := r.openStream(ctx)
	if err != nil {
		return err
	}
	switch newest, err := stream.GetLastMsgForSubject(ctx, r.subject); {
	case errors.Is(err, jetstream.ErrMsgNotFound):
		r.last = 0
	case err != nil:
		return err
	case r.yieldsTo(newest.Header):
		return journal.ErrFenced
	default:
		r.last = newest.Sequence
	}
	err = r.publish(nil, false)
	r.wasClaimed = r.wasClaimed || err == nil
	return err
}

// yieldsTo also settles between two of one epoch, which a lobby node's crash can make: the later claim wins.
func (r *Records) yieldsTo(other nats.Header) bool {
	epoch, _ := strconv.Atoi(other.Get(epochHeader)) // or else it is nobody's
	return epoch > r.epoch || epoch == r.epoch && r.wasClaimed && other.Get(holderHeader) != r.holder
}

func (r *Records) publish(data []byte, begins bool) error {
	r.isClaimed = false
	if !r.link.Connected() {
		return nats.ErrConnectionReconnecting
	}
	ctx, cancel := context.WithTimeout(context.Background(), storePatience)
	defer cancel()
	message := &nats.Msg{Subject: r.subject, Data: data, Header: nats.Header{epochHeader: {strconv.Itoa(r.epoch)}, holderHeader: {r.holder}}}
	if begins {
		message.Header.Set(beginsHeader, "yes")
	}
	ack, err := r.link.streams().PublishMsg(ctx, message, jetstream.WithExpectLastSequencePerSubject(r.last), jetstream.WithRetryAttempts(0))
	if err == nil {
		r.isClaimed, r.last = true, ack.Sequence
	}
	return err
}

// Load claims the scene first, so that nothing can follow what it returns.
func (r *Records) Load() (segments []journal.Segment, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), loadPatience)
	defer cancel()
	for {
		if err = r.claim(); err == nil {
			segments, err = r.read(ctx)
		}
		if err == nil || errors.Is(err, journal.ErrFenced) || ctx.Err() != nil {
			return segments, err
		}
		time.Sleep(reconnectWait / 10)
	}
}

func (r *Records) read(ctx context.Context) (segments []journal.Segment, err error) {
	consumer, err := r.link.streams().OrderedConsumer(ctx, recordsName, jetstream.OrderedConsumerConfig{FilterSubjects: []string{r.subject}, InactiveThreshold: loadPatience})
	if err != nil {
		return nil, err
	}
	messages, err := consumer.Messages()
	if err != nil {
		return nil, err
	}
	defer messages.Stop()
	for {
		message, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return nil, err
		}
		if about, err := message.Metadata(); err != nil || about.Sequence.Stream >= r.last {
			return segments, err
		}
		if message.Headers().Get(beginsHeader) != "" {
			segments = append(segments, journal.Segment{})
		}
		if last := len(segments) - 1; last >= 0 {
			segments[last].Data = append(segments[last].Data, message.Data()...)
		}
	}
}

// Append is journal.Medium's.
func (r *Records) Append(data []byte, begins bool) error {
	if !r.isClaimed {
		if err := r.claim(); err != nil {
			return err
		}
	}
	var first uint64
	for piece := range slices.Chunk(data, pieceBytes) {
		if err := r.publish(piece, begins && first == 0); err != nil {
			return r.explain(err)
		}
		if first == 0 {
			first = r.last
		}
	}
	if begins {
		r.segmentStart.Store(first)
	}
	return nil
}

// explain finds out whether a message was refused because another node has claimed the scene.
func (r *Records) explain(err error) error {
	if _, refused := errors.AsType[*jetstream.APIError](err); refused && errors.Is(r.claim(), journal.ErrFenced) {
		return journal.ErrFenced
	}
	return err
}

// Sync only purges. When JetStream syncs is its own setting.
func (r *Records) Sync() error {
	if start := r.segmentStart.Swap(0); start != 0 {
		r.purge(start)
	}
	return nil
}

func (r *Records) purge(before uint64) {
	ctx, cancel := context.WithTimeout(context.Background(), storePatience)
	defer cancel()
	if stream, err := r.openStream(ctx); err == nil {
		_ = stream.Purge(ctx, jetstream.WithPurgeSubject(r.subject), jetstream.WithPurgeSequence(before)) // or else they expire
	}
}

// Spoil cannot reach NATS when it is needed. The lobby node knows for itself when a scene may have gone on without its records.
func (*Records) Spoil() {}

// Close leaves a claim in place of discarded records, which still fences any earlier holder.
func (r *Records) Close(discard bool) {
	if discard && r.claim() == nil {
		r.purge(r.last)
	}
}
