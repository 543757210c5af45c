package peer

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/xtaci/kcp-go/v5"

	"github.com/battlesync/battlesync/agentmap"
)

// kcp-go has an unreliable channel only in sessions with error correction, which that channel itself bypasses.
const dataShards, parityShards = 10, 3

// relay decodes each batch, and encodes it again for every other player with that player's indices.
// Players join over KCP. Movement is unreliable, since acknowledging it would only slow the relay.
type relay struct {
	mutex   sync.RWMutex
	ids     agentmap.Issuer
	players []*relayPlayer
}

type relayPlayer struct {
	session *kcp.UDPSession
	view    agentmap.View
}

func serveRelay(ctx context.Context, listening func(address string)) error {
	listener, err := kcp.ListenWithOptions(loopback, nil, dataShards, parityShards)
	if err != nil {
		return err
	}
	_, _ = listener.SetReadBuffer(socketBufferBytes), listener.SetWriteBuffer(socketBufferBytes) // smaller ones work too
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	listening(listener.Addr().String())
	var r relay
	for {
		session, err := listener.AcceptKCP()
		if err != nil {
			return unlessStopped(ctx, err)
		}
		go func() {
			if r.admit(session) != nil {
				_ = session.Close() // the client times out
			}
		}()
	}
}

// admit reads the size of a player's army, and answers when it may send.
func (r *relay) admit(session *kcp.UDPSession) error {
	var agents int
	if err := msgpack.NewDecoder(session).Decode(&agents); err != nil {
		return err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	view, ok := r.ids.Enter(agents)
	if !ok {
		return errors.New("too many agents")
	}
	player := &relayPlayer{session, view}
	r.players = append(r.players, player)
	return errors.Join(session.SetOOBHandler(r.handlerFor(player)), msgpack.NewEncoder(session).Encode(true))
}

func (r *relay) handlerFor(sender *relayPlayer) func(datagram []byte) {
	codec := newCodec()
	var in, out batch
	return func(datagram []byte) {
		if !codec.decode(datagram, &in) {
			return
		}
		out = batch{Seat: in.Seat, Frame: in.Frame, Records: append(out.Records[:0], in.Records...)}
		r.mutex.RLock()
		defer r.mutex.RUnlock()
		for _, viewer := range r.players {
			if viewer == sender {
				continue
			}
			for i := range in.Records {
				out.Records[i].Index = uint32(viewer.view.Index(sender.view.ID(agentmap.Index(in.Records[i].Index))))
			}
			if encoded, err := codec.encode(&out); err == nil {
				_ = viewer.session.SendOOB(encoded) // the viewer counts what is missing
			}
		}
	}
}

func joinRelay(socket net.PacketConn, server *net.UDPAddr, agents int, receive func([]byte)) (link, error) {
	session, err := kcp.NewConn2(server, nil, dataShards, parityShards, socket)
	if err != nil {
		return link{}, err
	}
	err = errors.Join(session.SetOOBHandler(receive), session.SetDeadline(time.Now().Add(joinPatience)), msgpack.NewEncoder(session).Encode(agents))
	if err == nil {
		_, err = msgpack.NewDecoder(session).DecodeBool()
	}
	return link{send: session.SendOOB, close: session.Close}, err
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
