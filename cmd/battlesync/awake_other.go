//go:build !windows

package main

func holdOffSleep(bool) {}
