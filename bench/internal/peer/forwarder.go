package peer

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"
)

const maxDatagramBytes = 1500

// serveForwarder copies each datagram to every other player, unread. A player's first is its greeting, and is echoed.
func serveForwarder(ctx context.Context, listening func(address string)) error {
	socket, err := listenUDP()
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	listening(socket.LocalAddr().String())
	var players []netip.AddrPort
	for buffer := make([]byte, maxDatagramBytes); ; {
		size, sender, err := socket.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			continue // Windows reports a player who has gone in this way
		}
		greeting := !slices.Contains(players, sender)
		if greeting {
			players = append(players, sender)
		}
		for _, player := range players {
			if (player == sender) == greeting {
				_, _ = socket.WriteToUDPAddrPort(buffer[:size], player) // the viewer counts what is missing
			}
		}
	}
}

func joinForwarder(socket net.PacketConn, server *net.UDPAddr, _ int, receive func([]byte)) (link, error) {
	send := func(datagram []byte) error {
		_, err := socket.WriteTo(datagram, server)
		return err
	}
	buffer := make([]byte, maxDatagramBytes)
	if err := errors.Join(socket.SetReadDeadline(time.Now().Add(joinPatience)), send([]byte("hello"))); err != nil {
		return link{}, err
	}
	if _, _, err := socket.ReadFrom(buffer); err != nil {
		return link{}, err
	}
	if err := socket.SetReadDeadline(time.Time{}); err != nil {
		return link{}, err
	}
	go func() {
		for {
			size, _, err := socket.ReadFrom(buffer)
			if err != nil {
				return
			}
			receive(buffer[:size])
		}
	}()
	return link{send: send}, nil
}
