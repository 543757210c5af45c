package bus

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	bucketName = "battlesync_nodes"
	// entryLifetime is how long an entry outlasts a node that was killed.
	entryLifetime           = 5 * time.Second
	nodePrefix, lobbyPrefix = "node.", "lobby."
	// maxBeatGap without its own beat coming back tells a lobby that it has been deaf.
	maxBeatGap = 5 * Beat / 2
)

// openBucket leaves the settings of one that is there, which an operator may have given replicas.
func (l *Link) openBucket(ctx context.Context) (_ jetstream.KeyValue, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bucket == nil {
		l.bucket, err = l.streams().KeyValue(ctx, bucketName)
		if errors.Is(err, jetstream.ErrBucketNotFound) {
			l.bucket, err = l.streams().CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucketName, TTL: entryLifetime})
		}
	}
	return l.bucket, err
}

func (l *Link) useBucket(ctx context.Context, use func(context.Context, jetstream.KeyValue) error) error {
	ctx, cancel := context.WithTimeout(ctx, storePatience)
	defer cancel()
	bucket, err := l.openBucket(ctx)
	if err == nil {
		err = use(ctx, bucket)
	}
	if err != nil { // NATS may have come back without it
		l.mu.Lock()
		defer l.mu.Unlock()
		l.bucket = nil
	}
	return err
}

func (l *Link) put(ctx context.Context, key string, value []byte) error {
	return l.useBucket(ctx, func(ctx context.Context, bucket jetstream.KeyValue) error {
		_, err := bucket.Put(ctx, key, value)
		return err
	})
}

// Register writes a battle node's entry, which it may change. Call it on each Beat.
func (l *Link) Register(ctx context.Context, node *Node) {
	if !l.Connected() {
		return
	}
	node.Protocol = Protocol
	put := func() error {
		data, _ := json.Marshal(node) // plain, finite fields
		return l.put(ctx, nodePrefix+node.ID, data)
	}
	err := put()
	if errors.Is(err, nats.ErrMaxPayload) { // the lobby can do without the readings, but takes a silent node's battles for lost
		for key, scene := range node.Scenes {
			scene.Links = nil
			node.Scenes[key] = scene
		}
		err = put()
	}
	if err != nil && ctx.Err() == nil {
		l.complain(err, "cannot register with NATS")
	}
}

// Deregister removes it. Failing that, it expires.
func (l *Link) Deregister(id string) {
	if l.Connected() {
		_ = l.useBucket(context.Background(), func(ctx context.Context, bucket jetstream.KeyValue) error { return bucket.Delete(ctx, nodePrefix+id) })
	}
}

// Sighting is one thing that a lobby learns from the registry.
type Sighting struct {
	// Node has written its entry, or the node called Left has removed it.
	Node *Node
	Left string
	// Echo is the lobby's own beat. A node's silence counts only in these, so that NATS's being away is not held against it.
	Echo bool
	// Afresh means that the lobby has been deaf, as the nodes may have been dumb.
	Afresh bool
}

// Watch reports on the registry until ctx ends.
func (l *Link) Watch(ctx context.Context, lobby string, see func(Sighting)) {
	l.keepTrying(ctx, "cannot watch the battle nodes", func() error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var watcher jetstream.KeyWatcher
		connections := l.connections.Load()
		err := l.useBucket(ctx, func(_ context.Context, bucket jetstream.KeyValue) (err error) {
			defer time.AfterFunc(storePatience, cancel).Stop()
			watcher, err = bucket.WatchAll(ctx)
			return err
		})
		if err != nil {
			return err
		}
		defer func() {
			cancel()
			go func() { // the watcher blocks on a full channel
				for range watcher.Updates() { // drains it
				}
			}()
		}()
		see(Sighting{Afresh: true})
		beat := time.NewTicker(Beat)
		defer beat.Stop()
		for echoedAt := time.Now(); l.connections.Load() == connections; {
			select {
			case <-ctx.Done():
				return nil
			case <-beat.C:
				if time.Since(echoedAt) > maxBeatGap {
					return errors.New("the registry has gone quiet")
				}
				if err := l.put(ctx, lobbyPrefix+lobby, nil); err != nil {
					return err
				}
			case entry, open := <-watcher.Updates():
				if !open {
					return errors.New("the registry's watch has ended")
				}
				if entry == nil { // the end of what was there
					continue
				}
				if entry.Key() == lobbyPrefix+lobby {
					echoedAt = time.Now()
					see(Sighting{Echo: true})
				} else if id, isNode := strings.CutPrefix(entry.Key(), nodePrefix); isNode {
					l.seeNode(id, entry, see)
				}
			}
		}
		return nil
	})
}

func (l *Link) seeNode(id string, entry jetstream.KeyValueEntry, see func(Sighting)) {
	var node Node
	switch err := json.Unmarshal(entry.Value(), &node); {
	case entry.Operation() != jetstream.KeyValuePut:
		see(Sighting{Left: id})
	case err != nil || node.Protocol != Protocol || node.ID != id:
		l.complain(err, "a battle node is of another version, and is not used")
	default:
		see(Sighting{Node: &node})
	}
}
