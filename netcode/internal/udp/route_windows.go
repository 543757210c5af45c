package udp

import (
	"net/netip"
	"unsafe"

	"golang.org/x/sys/windows"
)

const controlHeaderBytes = int(unsafe.Sizeof(windows.WSACMSGHDR{}))

// askForDestinations sets both options on an IPv6 socket, which reports its IPv4 datagrams under IPv4's.
func askForDestinations(fd uintptr, ipv6 bool) error {
	err := windows.SetsockoptInt(windows.Handle(fd), windows.IPPROTO_IP, windows.IP_PKTINFO, 1)
	if ipv6 { // the first fails if the machine has no IPv4
		return windows.SetsockoptInt(windows.Handle(fd), windows.IPPROTO_IPV6, windows.IPV6_PKTINFO, 1)
	}
	return err
}

// padded is the room that a control message takes.
func padded(sizeBytes int) int {
	const alignment = int(unsafe.Alignof(windows.WSACMSGHDR{}))
	return (sizeBytes + alignment - 1) / alignment * alignment
}

func destinationIn(control []byte) netip.Addr {
	for len(control) >= controlHeaderBytes {
		header := (*windows.WSACMSGHDR)(unsafe.Pointer(&control[0]))
		size := int(header.Len)
		if size < controlHeaderBytes || size > len(control) {
			break
		}
		// Either body starts with the address.
		switch body := control[controlHeaderBytes:size]; {
		case header.Level == windows.IPPROTO_IPV6 && header.Type == windows.IPV6_PKTINFO && len(body) >= 16:
			return asSource(netip.AddrFrom16([16]byte(body)))
		case header.Level == windows.IPPROTO_IP && header.Type == windows.IP_PKTINFO && len(body) >= 4:
			return asSource(netip.AddrFrom4([4]byte(body)))
		}
		control = control[min(padded(size), len(control)):]
	}
	return netip.Addr{}
}

// appendSource names no interface, so the routing table still picks one. An IPv4 source takes IPv4's message on either kind of socket.
func appendSource(control []byte, source netip.Addr) []byte {
	if source.Is4() {
		return appendControl(control, windows.IPPROTO_IP, windows.IP_PKTINFO, windows.IN_PKTINFO{Addr: source.As4()})
	}
	return appendControl(control, windows.IPPROTO_IPV6, windows.IPV6_PKTINFO, windows.IN6_PKTINFO{Addr: source.As16()})
}

func appendControl[Body any](control []byte, level, kind int32, body Body) []byte {
	start, size := len(control), controlHeaderBytes+int(unsafe.Sizeof(body))
	control = append(control, make([]byte, padded(size))...)
	*(*windows.WSACMSGHDR)(unsafe.Pointer(&control[start])) = windows.WSACMSGHDR{Len: uintptr(size), Level: level, Type: kind}
	*(*Body)(unsafe.Pointer(&control[start+controlHeaderBytes])) = body
	return control
}
