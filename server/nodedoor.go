package server

import (
	"context"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// admit reads each new connection's hello. The limits on handshakes, and on the wait for a hello, bound its goroutines.
func (n *node) admit(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case conn := <-n.server.endpoint.Accepted():
			n.workers.Go(func() { n.greet(conn) })
		}
	}
}

func (n *node) greet(conn *netcode.Conn) {
	m, arrived := messenger{stats: n.server.stats}, make(chan struct{}, 1)
	wake := func() {
		select {
		case arrived <- struct{}{}:
		default:
		}
	}
	conn.Notify(wake)
	for greeted := false; conn.Err() == nil; {
		conn.Receive(nil)
		if data, ok := conn.NextMessage(netcode.Events); ok && !greeted {
			greeted = true
			conn.Notify(nil)
			hello, refusal := m.readHello(data)
			if refusal == nil {
				if refusal = n.handOver(conn, hello); refusal == nil {
					return
				}
			}
			conn.Notify(wake)
			m.refuse(conn, *refusal)
		}
		conn.Flush(time.Now())
		select {
		case <-arrived:
		case <-time.After(max(time.Until(conn.NextFlush(time.Now())), time.Millisecond)):
		}
	}
	conn.Flush(time.Now())
}

func (n *node) handOver(conn *netcode.Conn, hello *wire.Hello) (refusal *wire.Goodbye) {
	if len(hello.Ticket) == 0 {
		return &wire.Goodbye{Reason: wire.ReasonBadTicket, Detail: "this is a battle node, which works; players connect to its lobby node"}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	h := n.hosted[sceneOfTicket(hello.Ticket)]
	if h == nil {
		return &badTicketGoodbye
	}
	id, valid := h.tickets.verify(hello.Ticket, time.Now())
	if seat := h.seats[id]; !valid || seat == nil || !seat.links.Allow() || !h.orders.post(connectOrder{id, conn, hello}) {
		return &badTicketGoodbye
	}
	h.confirmed = true
	return nil
}
