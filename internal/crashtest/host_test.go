//go:build unix

package crashtest

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

var serverAddress = netip.MustParseAddrPort("192.0.2.1:7347")

// host is one run of a server. From its death, nothing that it sends, logs or answers reaches anybody.
type host struct {
	*netsim.Socket
	dead    atomic.Bool
	handler http.Handler
	join    string
	stop    func()

	mu  sync.Mutex
	log bytes.Buffer
}

func (h *host) start(network *netsim.Network, dataDir string) error {
	h.Socket, h.stop = network.Listen(serverAddress), func() { _ = h.Close() }
	s, err := server.New(h, server.Config{DataDir: dataDir, Log: zerolog.New(h).Level(zerolog.WarnLevel)})
	if err != nil {
		return err
	}
	h.handler, h.join = s.Handler(server.HTTPOptions{}), s.JoinString(serverAddress.String())
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { s.Serve(ctx) })
	h.stop = func() {
		cancel()
		serving.Wait()
	}
	return nil
}

func (h *host) WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	if h.dead.Load() {
		return len(datagram), nil
	}
	return h.Socket.WriteToUDPAddrPort(datagram, to)
}

func (h *host) Write(line []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.dead.Load() {
		h.log.Write(line)
	}
	return len(line), nil
}

func (h *host) logged() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.log.String()
}

// call gives the status 0 if the host has died before it could answer.
func (h *host) call(method, path, body string) (status int, answer []byte) {
	request, response := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body)), httptest.NewRecorder()
	request.RemoteAddr = "127.0.0.1:1"
	h.handler.ServeHTTP(response, request)
	if h.dead.Load() {
		return 0, nil
	}
	return response.Code, response.Body.Bytes()
}
