package bus

import (
	"context"
	"errors"
	"io"
	"net"
	neturl "net/url"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
)

// Access says how to reach NATS.
type Access struct {
	// URL may list several servers, and have a user and password or a token.
	URL                               string
	CredentialsFile, NKeyFile, CAFile string
	CertificateFile, KeyFile          string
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

// isUnreachable includes a proxy that hangs up because nothing is behind it. To hang up after TLS's handshake is to refuse a certificate.
func isUnreachable(err error) bool {
	var failure *net.OpError
	return !errors.Is(err, nats.ErrTLS) && (errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF) ||
		errors.As(err, &failure) && (failure.Op == "dial" || failure.Op == "read" || failure.Op == "write" || failure.Timeout()))
}
