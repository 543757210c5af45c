package console

import (
	"bytes"
	"context"
	"io"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/script"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

var serverAddress = netip.MustParseAddrPort("192.0.2.1:7347")

// world is a real server and real consoles on virtual time.
type world struct {
	*testing.T
	network  netsim.Network
	link     netsim.Link
	lastPort atomic.Uint32
	stop     func()
}

func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, link: netsim.Link{Delay: 20 * time.Millisecond}}
		host, err := server.New(w.network.Listen(serverAddress), server.Config{})
		testkit.Must(t, err)
		ctx, cancel := context.WithCancel(context.Background())
		stopped := make(chan struct{})
		go func() { host.Serve(ctx); close(stopped) }()
		w.stop = func() { cancel(); <-stopped }
		defer w.stop()
		test(w)
	})
}

// run is a console. Its output may be read once done is closed.
type run struct {
	*Console
	socket      *netsim.Shaped
	out, errors bytes.Buffer
	err         error
	done        chan struct{}
}

func (w *world) startOn(config Config, input io.Reader, interactive bool) *run {
	port := uint16(w.lastPort.Add(1))
	r := &run{done: make(chan struct{})}
	r.socket = netsim.Shape(w.network.Listen(netip.AddrPortFrom(netip.MustParseAddr("192.0.2.2"), port)), w.link, uint64(port))
	config.Join, config.Player.Socket, config.ReadWorld = serverAddress.String(), r.socket, server.ReadWorld
	r.Console = New(config)
	go func() {
		defer close(r.done)
		r.err = r.Run(w.Context(), Streams{Lines: script.NewReader(input), Out: &r.out, Err: &r.errors, Interactive: interactive})
	}()
	return r
}

// start gives the console time to connect, so that IDs follow the order of the calls.
func (w *world) start(config Config, lines string) *run {
	r := w.startOn(config, strings.NewReader(lines), false)
	time.Sleep(time.Second)
	return r
}

func as(name string) Config { return Config{Player: client.Options{Name: name}} }

// finish returns all that the console printed.
func (r *run) finish() string {
	<-r.done
	return r.out.String() + r.errors.String()
}

func (w *world) succeeds(r *run) string {
	w.Helper()
	output := r.finish()
	if r.err != nil {
		w.Errorf("%s: %v\n%s", r.config.Player.Name, r.err, output)
	}
	return output
}

func (w *world) fails(r *run, message string) string {
	w.Helper()
	output := r.finish()
	if r.err == nil || !strings.Contains(r.err.Error(), message) {
		w.Errorf("the run ended with %v, not with %q\n%s", r.err, message, output)
	}
	return output
}

func (w *world) shows(output string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			w.Errorf("%q is not in:\n%s", part, output)
		}
	}
}
