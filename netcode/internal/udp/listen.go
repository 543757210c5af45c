package udp

import "net"

const socketBufferBytes = 4 << 20

// Listen opens a socket with large buffers.
func Listen(address string) (*net.UDPConn, error) {
	local, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, err
	}
	socket, err := net.ListenUDP("udp", local)
	if err != nil {
		return nil, err
	}
	growBuffer(socket.SetReadBuffer)
	growBuffer(socket.SetWriteBuffer)
	return socket, nil
}

// growBuffer takes what it can get; less only makes bursts lossier. Linux cuts a size
// that is above its limit, but the BSDs refuse it, and would be left with their small defaults.
func growBuffer(set func(sizeBytes int) error) {
	const leastBytes = 256 << 10
	for size := socketBufferBytes; size >= leastBytes; size /= 2 {
		if set(size) == nil {
			return
		}
	}
}
