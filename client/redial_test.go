package client_test

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

// resolveInProcess has every name be that address, for the rest of the test.
func resolveInProcess(t *testing.T, address *atomic.Pointer[netip.Addr]) {
	answer := func(conn net.Conn) {
		defer func() { _ = conn.Close() }()
		var size uint16
		_ = binary.Read(conn, binary.BigEndian, &size) // the unpacking fails then
		query := make([]byte, size)
		_, _ = io.ReadFull(conn, query)
		var message dnsmessage.Message
		if message.Unpack(query) != nil {
			return
		}
		message.Response, message.RecursionAvailable = true, true
		if question := message.Questions[0]; question.Type == dnsmessage.TypeA {
			header := dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
			message.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: address.Load().As4()}}}
		}
		reply, _ := message.Pack()
		_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
	}
	usual := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = usual })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go answer(far)
		return near, nil
	}}
}

func TestReconnectingFollowsANameThatHasMoved(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for real timeouts")
	}
	before, after := netip.MustParseAddrPort("192.0.2.1:7347"), netip.MustParseAddrPort("192.0.2.9:7347")
	var named atomic.Pointer[netip.Addr]
	named.Store(new(before.Addr()))
	resolveInProcess(t, &named)
	var network netsim.Network
	socket := network.Listen(before)
	s, err := server.New(socket, server.Config{})
	testkit.Must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	var serving sync.WaitGroup
	serving.Go(func() { s.Serve(ctx) })
	defer serving.Wait()
	defer cancel()

	options := client.Options{Timeout: 2 * time.Second, Socket: network.Listen(netip.MustParseAddrPort("192.0.2.2:1"))}
	player, err := client.Dial(ctx, s.JoinString("home.test:7347"), options)
	testkit.Must(t, err)
	defer player.Close()
	socket.Rebind(after)
	for {
		event, err := player.Next(ctx)
		testkit.Must(t, err)
		if _, isBroken := event.(client.Interrupted); isBroken { // any sooner, and it would follow with no break
			named.Store(new(after.Addr()))
		}
		if back, ok := event.(client.Reconnected); ok {
			if _, err := player.Visit(ctx, "Sargot", "Arena"); err != nil || back.NewGame {
				t.Errorf("%+v, and a visit gives %v", back, err)
			}
			return
		}
	}
}
