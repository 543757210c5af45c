package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	streamName   = "battlesync_results"
	resultPrefix = "battlesync.result."
	// redeliverAfter is how long a result that a lobby has taken, and not saved, waits for another try.
	redeliverAfter = 5 * time.Second
)

// openStream leaves the settings of one that is there.
func (l *Link) openStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := l.streams().Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return l.streams().CreateStream(ctx, config)
	}
	return stream, err
}

// openResults opens a stream that keeps each result until its lobby has saved it.
func (l *Link) openResults(ctx context.Context) (jetstream.Stream, error) {
	return l.openStream(ctx, jetstream.StreamConfig{Name: streamName, Subjects: []string{resultPrefix + "*"}, Retention: jetstream.WorkQueuePolicy, Storage: jetstream.FileStorage})
}

// Publish returns nil once the stream has the outcome.
func (l *Link) Publish(outcome *Outcome) error {
	if !l.Connected() {
		return nats.ErrConnectionReconnecting
	}
	ctx, cancel := context.WithTimeout(context.Background(), storePatience)
	defer cancel()
	data, _ := json.Marshal(outcome) // plain fields
	publish := func() error {
		_, err := l.streams().Publish(ctx, resultPrefix+outcome.Owner, data, jetstream.WithMsgID(fmt.Sprint(outcome.Key, ".", outcome.Epoch)), jetstream.WithRetryAttempts(0))
		return err
	}
	err := publish()
	if errors.Is(err, jetstream.ErrNoStreamResponse) {
		if _, err = l.openResults(ctx); err == nil {
			err = publish()
		}
	}
	if err != nil {
		l.complain(err, "cannot pass a result on yet")
	}
	return err
}

// Consume calls save for each of a lobby's outcomes, until that succeeds or ctx ends. One may come twice.
func (l *Link) Consume(ctx context.Context, lobby string, save func(*Outcome) error) {
	const batch = 64
	l.keepTrying(ctx, "cannot fetch results", func() error {
		consumer, err := l.openConsumer(ctx, lobby)
		for err == nil && ctx.Err() == nil {
			fetching, cancel := context.WithTimeout(ctx, storePatience)
			var messages jetstream.MessageBatch
			if messages, err = consumer.Fetch(batch, jetstream.FetchContext(fetching)); err == nil {
				for message := range messages.Messages() {
					l.consume(message, save)
				}
				err = messages.Error()
			}
			cancel()
		}
		return err
	})
}

func (l *Link) openConsumer(ctx context.Context, lobby string) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, storePatience)
	defer cancel()
	stream, err := l.openResults(ctx)
	if err != nil {
		return nil, err
	}
	return stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: lobby, FilterSubject: resultPrefix + lobby, AckPolicy: jetstream.AckExplicitPolicy, AckWait: redeliverAfter,
	})
}

// consume leaves in the stream what it cannot read, which a later version may.
func (l *Link) consume(message jetstream.Msg, save func(*Outcome) error) {
	var outcome Outcome
	err := json.Unmarshal(message.Data(), &outcome)
	if err == nil {
		err = save(&outcome)
	}
	if err == nil {
		err = message.Ack()
	}
	if err != nil {
		l.complain(err, "a result stays in the stream for now")
	}
}
