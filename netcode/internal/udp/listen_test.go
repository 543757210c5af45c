package udp

import (
	"syscall"
	"testing"
)

func TestABufferGrowsToWhatTheSystemWillGrant(t *testing.T) {
	for limitBytes, wantBytes := range map[int]int{64 << 20: socketBufferBytes, 1_864_135: 1 << 20, 1000: 0} {
		grantedBytes := 0
		growBuffer(func(sizeBytes int) error {
			if sizeBytes > limitBytes {
				return syscall.ENOBUFS
			}
			grantedBytes = sizeBytes
			return nil
		})
		if grantedBytes != wantBytes {
			t.Errorf("under a limit of %d it has %d bytes, want %d", limitBytes, grantedBytes, wantBytes)
		}
	}
}
