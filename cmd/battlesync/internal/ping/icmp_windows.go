package ping

import (
	"errors"
	"net"
	"unsafe"

	"golang.org/x/sys/windows"
)

// askForICMPErrors undoes what Go does to every UDP socket. If that fails, a closed port looks like a silent one.
func askForICMPErrors(socket *net.UDPConn) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(handle uintptr) {
		on, returnedBytes := uint32(1), uint32(0)
		_ = windows.WSAIoctl(windows.Handle(handle), windows.SIO_UDP_CONNRESET, (*byte)(unsafe.Pointer(&on)), uint32(unsafe.Sizeof(on)), nil, 0, &returnedBytes, nil, 0)
	})
}

func isClosedPort(err error) bool {
	return errors.Is(err, windows.WSAECONNRESET) || errors.Is(err, windows.ERROR_PORT_UNREACHABLE)
}
