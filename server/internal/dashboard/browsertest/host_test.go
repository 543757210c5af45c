package browsertest

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server"
)

const token = "s3cret-t0ken"

// interceptor sees each request before the server does, and decides whether to pass it on.
type interceptor func(w http.ResponseWriter, r *http.Request, next http.Handler)

// host is a recording server with its dashboard.
type host struct {
	t              *testing.T
	server         *server.Server
	join           string
	dataDir        string
	web            *httptest.Server
	handler        atomic.Pointer[http.Handler]
	stop           func()
	statusRequests atomic.Int32
	openStreams    atomic.Int32
	interceptor    atomic.Pointer[interceptor]
}

// start returns a host, and a tab that has yet to open its dashboard.
func start(t *testing.T) (*host, *tab) {
	t.Helper()
	chromium := findChromium(t)
	h := &host{t: t, dataDir: t.TempDir()}
	h.serve()
	h.web = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler := *h.handler.Load()
		if r.URL.Path == "/api/status" {
			h.statusRequests.Add(1)
		}
		if strings.HasSuffix(r.URL.Path, "/stream") {
			h.openStreams.Add(1)
			defer h.openStreams.Add(-1)
		}
		if intercept := h.interceptor.Load(); intercept != nil {
			(*intercept)(w, r, handler)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		h.web.CloseClientConnections()
		h.web.Close()
		h.stop()
	})
	return h, newTab(t, chromium)
}

func (h *host) serve() {
	socket, err := netcode.ListenUDP("127.0.0.1:0")
	must(h.t, err)
	s, err := server.New(socket, server.Config{DataDir: h.dataDir, Record: true, Timeout: patience})
	must(h.t, err)
	h.server, h.join = s, s.JoinString(socket.LocalAddr().String())
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		s.Serve(ctx)
	}()
	h.stop = func() { stop(); <-stopped }
	h.handler.Store(new(s.Handler(server.HTTPOptions{Token: token, Name: "Test server", JoinStrings: []string{h.join}})))
}

// startAfresh puts a new server behind the same dashboard. It gives out the numbers of clients and battles again.
func (h *host) startAfresh() {
	h.stop()
	h.serve()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (h *host) intercept(i interceptor) { h.interceptor.Store(&i) }

func (h *host) open(b *tab, route string) {
	h.t.Helper()
	b.do(chromedp.Navigate(h.web.URL + "/#/" + route))
	b.see("#server", "Test server")
}

func (h *host) lanURL() string { return strings.Replace(h.web.URL, "127.0.0.1", lanHost, 1) }

func (h *host) tryDial(options client.Options) (*client.Client, error) {
	options.Timeout = patience
	player, err := client.Dial(h.t.Context(), h.join, options)
	if err == nil {
		h.t.Cleanup(player.Close)
	}
	return player, err
}

func (h *host) dial(options client.Options) *client.Client {
	h.t.Helper()
	player, err := h.tryDial(options)
	must(h.t, err)
	return player
}

// status is the part of the API's that the tests look at.
type status struct {
	Mode    string
	Players []struct{ Name string }
	Scenes  []struct{ Key, Place string }
}

func (h *host) status() (s status) {
	h.t.Helper()
	response, err := h.web.Client().Get(h.web.URL + "/api/status")
	must(h.t, err)
	must(h.t, json.NewDecoder(response.Body).Decode(&s))
	must(h.t, response.Body.Close())
	return s
}

// next skips a player's events until one of the wanted type.
func next[E client.Event](t *testing.T, player *client.Client) E {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for {
		event, err := player.Next(ctx)
		must(t, err)
		if wanted, ok := event.(E); ok {
			return wanted
		}
	}
}
