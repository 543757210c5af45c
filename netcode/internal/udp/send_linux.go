//go:build !portable

package udp

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// message is the kernel's mmsghdr.
type message struct {
	unix.Msghdr
	size uint32
}

// sendArguments is the arguments of one sendmmsg.
type sendArguments struct {
	messages [maxGSOBatches]message
	parts    [maxGSOBatches]struct {
		vector  unix.Iovec
		control [controlBytes]byte // after vector, which aligns it
		address unix.RawSockaddrInet6
	}
}

var sendArgumentsPool = sync.Pool{New: func() any { return new(sendArguments) }}

func (s *linuxPort) Write(buffer []byte, batches []GSOBatch) (failures int) {
	for len(batches) > 0 {
		sent, errno := s.send(buffer, batches)
		batches = batches[sent:]
		if sent > 0 {
			continue
		}
		t := batches[0]
		batches = batches[1:]
		if t.size == t.eachBytes || errno != unix.EIO && errno != unix.EINVAL && errno != unix.EMSGSIZE {
			failures++
			continue
		}
		if errno == unix.EIO { // the device cannot segment; the others concern only this route
			s.noGSO.Store(true)
		}
		var singles []GSOBatch
		for offset := 0; offset < t.size; offset += t.eachBytes {
			size := min(t.eachBytes, t.size-offset)
			singles = append(singles, GSOBatch{t.start + offset, size, size, t.to})
		}
		failures += s.Write(buffer, singles)
	}
	return failures
}

// send returns how many of the first GSO batches went, or why the first did not.
func (s *linuxPort) send(buffer []byte, batches []GSOBatch) (sent int, errno unix.Errno) {
	m := sendArgumentsPool.Get().(*sendArguments)
	defer sendArgumentsPool.Put(m)
	count := 0
	for ; count < len(batches) && (batches[count].size == batches[count].eachBytes || !s.noGSO.Load()); count++ {
		t, part, header := &batches[count], &m.parts[count], &m.messages[count].Msghdr
		part.address, part.vector.Base = unix.RawSockaddrInet6{}, &buffer[t.start]
		part.vector.SetLen(t.size)
		*header = unix.Msghdr{Name: (*byte)(unsafe.Pointer(&part.address)), Namelen: encodeAddress(&part.address, t.to.address, s.ipv6), Iov: &part.vector, Iovlen: 1}
		control := part.control[:0]
		if t.size > t.eachBytes {
			control = appendControl(control, unix.IPPROTO_UDP, unix.UDP_SEGMENT, uint16(t.eachBytes))
		}
		if t.to.local.IsValid() {
			control = appendSource(control, t.to.local)
		}
		header.Control = &part.control[0]
		header.SetControllen(len(control))
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	switch {
	case s.closed:
		return 0, unix.EBADF
	case count == 0:
		return 0, unix.EIO
	}
	went, _, errno := unix.RawSyscall6(unix.SYS_SENDMMSG, uintptr(s.fd), uintptr(unsafe.Pointer(&m.messages)), uintptr(count), unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(went), 0
}
