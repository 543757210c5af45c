//go:build !linux

package netcode

func accelerate(Socket) batchSocket { return nil }
