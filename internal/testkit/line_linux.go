package testkit

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// ConnectSlowly lays a line with a delay each way, and no addresses. The test carries its packets, since not every kernel can delay them.
func (n *Namespace) ConnectSlowly(link string, other *Namespace, otherLink string, delay time.Duration) {
	type packet struct {
		data  []byte
		dueAt time.Time
	}
	ends := []*os.File{n.openTunnel(link), other.openTunnel(otherLink)}
	var carriers sync.WaitGroup
	for i, from := range ends {
		onItsWay := make(chan packet, 4096)
		carriers.Go(func() {
			defer close(onItsWay)
			for {
				buffer := make([]byte, 1500)
				size, err := from.Read(buffer)
				if err != nil {
					return
				}
				onItsWay <- packet{buffer[:size], time.Now().Add(delay)}
			}
		})
		carriers.Go(func() {
			for p := range onItsWay {
				time.Sleep(time.Until(p.dueAt))
				_, _ = ends[1-i].Write(p.data) // or else it is lost
			}
		})
	}
	n.t.Cleanup(func() {
		Must(n.t, errors.Join(ends[0].Close(), ends[1].Close()))
		carriers.Wait()
	})
}

func (n *Namespace) openTunnel(name string) *os.File {
	n.t.Helper()
	var device int
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // and never unlocked, so the thread that has entered the namespace ends here
		space, err := os.Open("/run/netns/" + n.name)
		if err == nil {
			err = errors.Join(unix.Setns(int(space.Fd()), unix.CLONE_NEWNET), space.Close())
		}
		if err == nil {
			device, err = unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
		}
		if request, _ := unix.NewIfreq(name); err == nil {
			request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
			err = unix.IoctlIfreq(device, unix.TUNSETIFF, request)
		}
		done <- err
	}()
	if err := <-done; err != nil {
		Missing(n.t, "a slow line needs /dev/net/tun: %v", err)
	}
	n.IP("link set " + name + " up")
	return os.NewFile(uintptr(device), name)
}
