//go:build !linux

package bench

func diskBytes(int) int64 { return 0 }
