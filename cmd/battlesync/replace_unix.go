//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"syscall"

	"github.com/rs/zerolog"
)

// startAgain keeps the process's ID, so that a service manager or a shell notices nothing.
func (p program) startAgain(context.Context, zerolog.Logger) error {
	err := syscall.Exec(p.path, append([]string{os.Args[0]}, p.args...), os.Environ())
	return fmt.Errorf("cannot start %s again; start it by hand, and its battles go on: %w", p.path, err)
}
