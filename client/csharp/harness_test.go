package csharp_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

// password is GameLoop.cs's.
const password = "ash and oak"

var (
	lossyLink = netsim.Link{Delay: 25 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.03}
	deadLink  = netsim.Link{Loss: 1}
)

// host is a real server on loopback.
type host struct {
	t      testing.TB
	config server.Config
	// node, if it is a lobby node, is its newest battle node.
	node        *host
	address     netip.AddrPort
	fingerprint string
	joinString  func(address string) string
	// disguise, if set, wraps its socket.
	disguise func(netcode.Socket) netcode.Socket
	stop     func()
	// crash stops it unheard, and keeps its battles.
	crash func()
	api   http.Handler
}

func newHost(t testing.TB, config server.Config) *host {
	config.DataDir = t.TempDir()
	h := &host{t: t, config: config, address: netip.MustParseAddrPort("127.0.0.1:0")}
	h.start()
	t.Cleanup(func() { h.stop() })
	return h
}

func (h *host) start() {
	socket, err := netcode.ListenUDP(h.address.String())
	testkit.Must(h.t, err)
	if h.disguise != nil {
		socket = h.disguise(socket)
	}
	s, err := server.New(socket, h.config)
	testkit.Must(h.t, err)
	h.address, h.fingerprint, h.joinString = netip.MustParseAddrPort(socket.LocalAddr().String()), s.Fingerprint(), s.JoinString
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { s.Serve(ctx) })
	h.stop, h.api = func() { cancel(); serving.Wait() }, s.Handler(server.HTTPOptions{})
	h.crash = func() { _ = socket.Close(); s.Suspend(); serving.Wait() }
}

// addNode starts a battle node for a lobby node, and returns the one before.
func (h *host) addNode() (former *host) {
	former, h.node = h.node, newHost(h.t, server.Config{Cluster: server.ClusterConfig{Role: server.BattleRole, NATS: h.config.Cluster.NATS}})
	h.t.Cleanup(h.node.crash) // or it would wait for its battles
	for start := time.Now(); !strings.Contains(h.call("GET", "/api/status", ""), h.node.address.String()) && time.Since(start) < time.Minute; {
		time.Sleep(50 * time.Millisecond)
	}
	return former
}

func (h *host) call(method, path, body string) (answer string) {
	request, response := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body)), httptest.NewRecorder()
	request.RemoteAddr = "127.0.0.1:1"
	h.api.ServeHTTP(response, request)
	return response.Body.String()
}

// path leads to a host through a bad link.
type path struct {
	join  string
	link  netsim.Link
	front *netsim.Shaped
}

func (h *host) newPath(link netsim.Link, seed uint64) *path {
	return h.newPathAt("127.0.0.1:0", link, seed)
}

func (h *host) newPathAt(address string, link netsim.Link, seed uint64) *path {
	socket, err := netcode.ListenUDP(address)
	testkit.Must(h.t, err)
	p, to := &path{h.joinString(socket.LocalAddr().String()), link, netsim.Shape(socket, link, seed)}, h.address
	var forwarding sync.WaitGroup
	forwarding.Go(func() {
		behind := map[netip.AddrPort]netcode.Socket{}
		forEachDatagram(p.front, func(datagram []byte, from netip.AddrPort) {
			if behind[from] == nil {
				back, err := netcode.ListenUDP("127.0.0.1:0")
				if err != nil {
					h.t.Error(err)
					return
				}
				behind[from] = back
				forwarding.Go(func() {
					forEachDatagram(back, func(reply []byte, _ netip.AddrPort) { _, _ = p.front.WriteToUDPAddrPort(reply, from) })
				})
			}
			_, _ = behind[from].WriteToUDPAddrPort(datagram, to)
		})
		for _, back := range behind {
			_ = back.Close()
		}
	})
	h.t.Cleanup(func() { _ = p.front.Close(); forwarding.Wait() })
	return p
}

func forEachDatagram(socket netcode.Socket, take func([]byte, netip.AddrPort)) {
	for buffer := make([]byte, 2048); ; {
		size, from, err := socket.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err == nil {
			take(buffer[:size], from)
		}
	}
}

func (p *path) cut()  { p.front.SetLinks(deadLink, deadLink) }
func (p *path) mend() { p.front.SetLinks(p.link, p.link) }

// conversation is a running [Peer] method that talks in lines.
type conversation struct {
	t       testing.TB
	command *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Scanner
	log     bytes.Buffer
}

func (p platform) converse(t testing.TB, nameAndArgs ...string) *conversation {
	return converse(t, p.command(t, "Tests", append([]string{"peer"}, nameAndArgs...)...))
}

func converse(t testing.TB, command *exec.Cmd) *conversation {
	c := &conversation{t: t, command: command}
	c.command.Stderr = &c.log
	input, err := c.command.StdinPipe()
	testkit.Must(t, err)
	output, err := c.command.StdoutPipe()
	testkit.Must(t, errors.Join(err, c.command.Start()))
	c.input, c.output = input, bufio.NewScanner(output)
	c.output.Buffer(nil, 1<<20)
	t.Cleanup(c.kill)
	return c
}

func (c *conversation) say(words ...any) { _, _ = fmt.Fprintln(c.input, words...) } // a peer that has gone fails to answer

func (c *conversation) ask(words ...any) string {
	c.t.Helper()
	c.say(words...)
	return c.hear()
}

func (c *conversation) hear() string {
	c.t.Helper()
	if !c.output.Scan() {
		c.finish()
		c.t.Fatalf("%s has said no more", c.command)
	}
	return c.output.Text()
}

func (c *conversation) finish() {
	c.t.Helper()
	_ = c.input.Close()
	if err := c.command.Wait(); err != nil {
		c.t.Errorf("%v\n%s", err, &c.log)
	}
}

func (c *conversation) kill() {
	_ = c.command.Process.Kill()
	_ = c.command.Wait()
}
