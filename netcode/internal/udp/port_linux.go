//go:build !portable

package udp

import (
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

const (
	readBatchDatagrams = 32
	// kernelDatagramBytes is what a full datagram takes of a socket's buffer.
	kernelDatagramBytes = 2304
)

// linuxPort reads with recvmmsg and writes with sendmmsg and UDP segmentation offload.
//
// It takes the descriptor away from Go's poller, which would wake a thread for every
// datagram, and its calls never block and so bypass the scheduler. On a virtual machine
// those wake-ups cost more than all the rest of a battle's input and output.
type linuxPort struct {
	ipv6     bool
	capacity int
	tickTimer
	noGSO   atomic.Bool
	polling polling
	done    chan struct{}

	mu          sync.RWMutex // keeps the descriptors open while they are in use
	fd, closing int          // closing is an eventfd that ends a wait
	closed      bool

	headers [readBatchDatagrams]message
	slots   [readBatchDatagrams]struct {
		vector  unix.Iovec
		control [controlBytes]byte // after vector, which aligns it
		from    unix.RawSockaddrInet6
		payload [envelope.MaxDatagramBytes + 1]byte
	}
}

// accelerate takes over a real socket. It returns nil, and leaves the socket alone, if it cannot.
func accelerate(socket packetConn) Port {
	udp, isReal := socket.(*net.UDPConn)
	if !isReal {
		return nil
	}
	s := &linuxPort{done: make(chan struct{})}
	raw, err := udp.SyscallConn()
	if err != nil || raw.Control(func(fd uintptr) { err = s.adopt(int(fd)) }) != nil || err != nil {
		return nil
	}
	s.open()
	s.polling.alarm = time.NewTimer(readerNap)
	_ = udp.Close() // the duplicate keeps the socket open
	return s
}

func (s *linuxPort) adopt(fd int) (err error) {
	if err := unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1); err != nil {
		return err
	}
	family, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DOMAIN)
	if err != nil {
		return err
	}
	bufferBytes, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF) // 0 just rules out napping
	_, gsoErr := unix.GetsockoptInt(fd, unix.IPPROTO_UDP, unix.UDP_SEGMENT)
	s.ipv6, s.capacity = family == unix.AF_INET6, bufferBytes/kernelDatagramBytes
	s.noGSO.Store(gsoErr != nil)
	if s.closing, err = unix.Eventfd(0, unix.EFD_CLOEXEC); err != nil {
		return err
	}
	if s.fd, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0); err != nil {
		_ = unix.Close(s.closing)
	}
	return err
}

func (*linuxPort) Segments() bool { return true }

// wait blocks until there may be something to read, or the socket is closed.
func (s *linuxPort) wait() {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if !s.closed {
		// An interruption is only an early return.
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(s.fd), Events: unix.POLLIN}, {Fd: int32(s.closing), Events: unix.POLLIN}}, -1)
	}
}

// waitBriefly is wait for steady traffic, and reports false if that has paused. It does not tell the scheduler,
// which would wake its monitor for every datagram and so double the cost. The runtime's signals still interrupt it.
func (s *linuxPort) waitBriefly() bool {
	const longest = 50 * time.Millisecond
	s.mu.RLock()
	defer s.mu.RUnlock()
	wanted, timeout := unix.PollFd{Fd: int32(s.fd), Events: unix.POLLIN}, unix.NsecToTimespec(longest.Nanoseconds())
	for deadline := time.Now().Add(longest); !s.closed && time.Now().Before(deadline); {
		if ready, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&wanted)), 1, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0); errno != unix.EINTR {
			return errno == 0 && ready > 0
		}
	}
	return false
}

func (s *linuxPort) Close() {
	close(s.done)
	_, _ = unix.Write(s.closing, binary.NativeEndian.AppendUint64(nil, 1)) // cannot overflow
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.close()
	_, _ = unix.Close(s.fd), unix.Close(s.closing)
}

// readBatch does not block. Unless there is only one reader, it needs the polling's lock.
func (s *linuxPort) readBatch(handle Handler) (more bool) {
	for i := range s.slots {
		slot, header := &s.slots[i], &s.headers[i]
		slot.vector.Base = &slot.payload[0]
		slot.vector.SetLen(len(slot.payload))
		header.Msghdr = unix.Msghdr{
			Name: (*byte)(unsafe.Pointer(&slot.from)), Namelen: unix.SizeofSockaddrInet6,
			Iov: &slot.vector, Iovlen: 1, Control: &slot.control[0],
		}
		header.SetControllen(len(slot.control))
	}
	count := s.receive()
	if count == 0 {
		return false
	}
	s.polling.sincePoll += count
	now := time.Now()
	for i := range count {
		slot, header := &s.slots[i], &s.headers[i]
		control := slot.control[:header.Controllen]
		handle(slot.payload[:header.size], Peer{address: decodeAddress(&slot.from), local: destinationIn(control)}, arrivalIn(control, now))
	}
	return count == readBatchDatagrams
}

func arrivalIn(control []byte, now time.Time) time.Time {
	for header, body := range controlMessages(control) {
		if header.Level == unix.SOL_SOCKET && header.Type == unix.SCM_TIMESTAMPNS && len(body) >= int(unsafe.Sizeof(unix.Timespec{})) {
			// The kernel stamps with the wall clock, which may be set at any moment.
			if age := time.Duration(now.UnixNano() - (*unix.Timespec)(unsafe.Pointer(&body[0])).Nano()); age > 0 && age < time.Second {
				return now.Add(-age)
			}
		}
	}
	return now
}

func (s *linuxPort) receive() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return 0
	}
	count, _, errno := unix.RawSyscall6(unix.SYS_RECVMMSG, uintptr(s.fd), uintptr(unsafe.Pointer(&s.headers)), readBatchDatagrams, unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(count)
}

func portBytes(raw *unix.RawSockaddrInet6) []byte { return (*[2]byte)(unsafe.Pointer(&raw.Port))[:] }

func decodeAddress(raw *unix.RawSockaddrInet6) netip.AddrPort {
	ip := netip.AddrFrom16(raw.Addr).Unmap()
	if raw.Family == unix.AF_INET {
		ip = netip.AddrFrom4((*unix.RawSockaddrInet4)(unsafe.Pointer(raw)).Addr)
	} else if raw.Scope_id != 0 {
		ip = ip.WithZone(strconv.Itoa(int(raw.Scope_id)))
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(portBytes(raw)))
}

// encodeAddress takes only addresses that decodeAddress gave for the same socket.
func encodeAddress(raw *unix.RawSockaddrInet6, address netip.AddrPort, ipv6 bool) (size uint32) {
	binary.BigEndian.PutUint16(portBytes(raw), address.Port())
	if ip := address.Addr(); !ipv6 && ip.Is4() {
		raw.Family, (*unix.RawSockaddrInet4)(unsafe.Pointer(raw)).Addr = unix.AF_INET, ip.As4()
		return unix.SizeofSockaddrInet4
	}
	raw.Family, raw.Addr = unix.AF_INET6, address.Addr().As16()
	if zone := address.Addr().Zone(); zone != "" {
		scope, _ := strconv.Atoi(zone)
		raw.Scope_id = uint32(scope)
	}
	return unix.SizeofSockaddrInet6
}
