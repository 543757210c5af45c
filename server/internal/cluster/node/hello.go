package node

import (
	"context"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/loop"
)

// admit reads each new connection's hello. The limits on handshakes, and on the wait for a hello, bound its goroutines.
func (n *Node) admit(ctx context.Context, accepted <-chan *netcode.Conn) {
	for {
		select {
		case <-ctx.Done():
			return
		case conn := <-accepted:
			n.workers.Go(func() { n.greet(conn) })
		}
	}
}

func (n *Node) greet(conn *netcode.Conn) {
	m, arrived := &loop.Messenger{Stats: n.Runner.Stats}, make(chan struct{}, 1)
	conn.Notify(func() { loop.Signal(arrived) })
	for greeted := false; conn.Err() == nil; {
		conn.Receive(nil)
		if data, ok := conn.NextMessage(netcode.Events); ok && !greeted {
			greeted = true
			hello, refusal := admission.ReadHello(m, data)
			if refusal == nil {
				refusal = n.handOver(conn, hello)
			}
			if refusal == nil {
				return
			}
			admission.Refuse(m, conn, *refusal)
		}
		conn.Flush(time.Now())
		select {
		case <-arrived:
		case <-time.After(max(time.Until(conn.NextFlush(time.Now())), time.Millisecond)):
		}
	}
	conn.Flush(time.Now())
}

func (n *Node) handOver(conn *netcode.Conn, hello *wire.Hello) (refusal *wire.Goodbye) {
	if len(hello.Ticket) == 0 {
		return &wire.Goodbye{Reason: wire.ReasonBadTicket, Detail: "this is a battle node, which works; players connect to its lobby node"}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	h := n.hosted[admission.SceneOfTicket(hello.Ticket)]
	if h == nil {
		return &admission.BadTicket
	}
	admitted := h.Admit(conn, hello)
	if !admitted {
		return &admission.BadTicket
	}
	h.confirmed = true
	return nil
}
