package simulation

import (
	"bytes"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/battlesync/battlesync/netcode/netsim"
)

// weather is the state of a player's path.
type weather struct {
	kind     string
	up, down netsim.Link
	// damage is the chance that a datagram has a bit flipped or its end cut off.
	damage float64
}

var (
	clearLink = netsim.Link{Delay: 10 * time.Millisecond}
	calm      = weather{kind: "calm", up: clearLink, down: clearLink}
	severed   = weather{up: netsim.Link{Loss: 1}, down: netsim.Link{Loss: 1}}
)

// path is a game's socket, behind its weather.
type path struct {
	*netsim.Shaped
	socket *netsim.Socket
	closed atomic.Bool
	// carriesData is set by each datagram, either way, that is too long for an idle link's.
	carriesData atomic.Bool

	mu     sync.Mutex
	dice   dice
	damage float64
}

func (w *world) newPath(seed uint64) *path {
	p := &path{socket: w.network.Listen(w.newAddress()), dice: newDice(seed, 0)}
	p.Shaped = netsim.Shape(p.socket, clearLink, seed)
	w.paths = append(w.paths, p)
	return p
}

func (w *world) newAddress() netip.AddrPort {
	w.addresses++
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{198, 51, 100, byte(1 + w.addresses%200)}), 1024+w.addresses)
}

func (p *path) set(w weather) {
	p.SetLinks(w.up, w.down)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.damage = w.damage
}

func (p *path) noteSize(sizeBytes int) {
	const leastPieceBytes = 150
	if sizeBytes >= leastPieceBytes {
		p.carriesData.Store(true)
	}
}

func (p *path) spoil(datagram []byte) (sizeBytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(datagram) == 0 || p.damage == 0 || !p.dice.chance(p.damage) {
		return len(datagram)
	}
	at := p.dice.IntN(len(datagram))
	if p.dice.chance(0.3) {
		return at
	}
	datagram[at] ^= 1 << p.dice.IntN(8)
	return len(datagram)
}

func (p *path) WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	p.noteSize(len(datagram))
	sent := bytes.Clone(datagram)
	_, err := p.Shaped.WriteToUDPAddrPort(sent[:p.spoil(sent)], to)
	return len(datagram), err
}

func (p *path) ReadFromUDPAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	size, from, err := p.Shaped.ReadFromUDPAddrPort(buffer)
	p.noteSize(size)
	return p.spoil(buffer[:size]), from, err
}

func (p *path) Close() error {
	p.closed.Store(true)
	return p.Shaped.Close()
}
