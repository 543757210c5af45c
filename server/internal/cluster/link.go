// Package cluster is all that lobby nodes and battle nodes say to each other through NATS. docs/cluster.md lists the subjects.
package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	neturl "net/url"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
)

const (
	// Beat is how often a node writes its entry.
	Beat = time.Second
	// requestPatience is how long a node has to answer, and storePatience how long JetStream has.
	requestPatience, storePatience = time.Second, 2 * time.Second
	reconnectWait                  = 500 * time.Millisecond
)

// Access says how to reach NATS.
type Access struct {
	// URL may list several servers, and have a user and password or a token.
	URL                               string
	CredentialsFile, NKeyFile, CAFile string
	CertificateFile, KeyFile          string
}

// Link is a connection to NATS that mends itself. It is safe for concurrent use.
type Link struct {
	conn    *nats.Conn
	streams jetstream.JetStream
	log     zerolog.Logger
	// complaints is for what may recur every second.
	complaints zerolog.Logger

	mu     sync.Mutex
	bucket jetstream.KeyValue // nil until it is known to be there
}

func (a *Access) options() ([]nats.Option, error) {
	var options []nats.Option
	if a.CredentialsFile != "" {
		options = append(options, nats.UserCredentials(a.CredentialsFile))
	}
	if a.CAFile != "" {
		options = append(options, nats.RootCAs(a.CAFile))
	}
	if a.CertificateFile+a.KeyFile != "" {
		options = append(options, nats.ClientCert(a.CertificateFile, a.KeyFile))
	}
	if a.NKeyFile == "" {
		return options, nil
	}
	nkey, err := nats.NkeyOptionFromSeed(a.NKeyFile)
	return append(options, nkey), err
}

// Connect fails if NATS turns it down. If NATS does not answer, it keeps trying in the background.
func Connect(access Access, name string, log zerolog.Logger) (*Link, error) {
	options, err := access.options()
	if err == nil {
		err = probe(access.URL, options, log)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use NATS: %w", err)
	}
	l := &Link{log: log, complaints: log.Sample(&zerolog.BurstSampler{Burst: 3, Period: time.Minute})}
	connected := func(conn *nats.Conn) { log.Info().Str("nats", conn.ConnectedAddr()).Msg("connected to NATS") }
	l.conn, err = nats.Connect(access.URL, append(options,
		nats.Name(name), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.NoCallbacksAfterClientClose(),
		nats.ReconnectWait(reconnectWait), nats.ReconnectJitter(reconnectWait/5, reconnectWait/2), nats.PingInterval(2*time.Second),
		nats.ReconnectBufSize(-1), // whatever is lost is said again, and nothing must come late
		nats.ConnectHandler(connected), nats.ReconnectHandler(connected),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { l.complain(err, "NATS is away; running battles go on") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { l.complain(err, "NATS reports an error") }),
	)...)
	if err != nil {
		return nil, fmt.Errorf("cannot use NATS: %w", err)
	}
	if l.streams, err = jetstream.New(l.conn); err != nil {
		l.conn.Close()
	}
	return l, err
}

// probe finds the faults that waiting would not mend.
func probe(url string, options []nats.Option, log zerolog.Logger) error {
	conn, err := nats.Connect(url, options...)
	if isUnreachable(err) {
		log.Warn().Err(err).Msg("NATS does not answer yet; start it with nats-server -js")
		return nil
	}
	if malformed := (*neturl.Error)(nil); errors.As(err, &malformed) { // which would show its password
		return errors.New("--nats should look like nats://HOST:4222")
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(context.Background(), storePatience)
	defer cancel()
	streams, err := jetstream.New(conn)
	if err == nil {
		_, err = streams.AccountInfo(ctx)
	}
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return errors.New("it has no JetStream; start it with nats-server -js, and enable that for the account")
	}
	return nil
}

func isUnreachable(err error) bool {
	var failure *net.OpError
	return errors.Is(err, nats.ErrNoServers) || errors.As(err, &failure) && (failure.Op == "dial" || failure.Timeout())
}

func (l *Link) complain(err error, message string) { l.complaints.Warn().Err(err).Msg(message) }

// Close ends every subscription.
func (l *Link) Close() { l.conn.Close() }

// Connected reports whether NATS is there, as far as the connection can tell.
func (l *Link) Connected() bool { return l.conn.IsConnected() }

func (l *Link) request(subject string, question, answer any) error {
	data, err := json.Marshal(question)
	if err != nil {
		return err
	}
	reply, err := l.conn.Request(subject, data, requestPatience)
	if err != nil {
		return err
	}
	return json.Unmarshal(reply.Data, answer)
}

// answer calls handle for one request at a time.
func answer[Question, Answer any](l *Link, subject string, handle func(*Question) Answer) error {
	_, err := l.conn.Subscribe(subject, func(message *nats.Msg) {
		var question Question
		err := json.Unmarshal(message.Data, &question)
		if err == nil {
			data, _ := json.Marshal(handle(&question)) // plain fields
			err = message.Respond(data)
		}
		if err != nil {
			l.complain(err, "a request through NATS went unanswered")
		}
	})
	return err
}

// keepTrying runs work again after each failure, until ctx ends.
func (l *Link) keepTrying(ctx context.Context, failure string, work func() error) {
	for ctx.Err() == nil {
		if l.Connected() {
			if err := work(); err != nil && ctx.Err() == nil && l.Connected() {
				l.complain(err, failure)
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(reconnectWait / 2):
		}
	}
}
