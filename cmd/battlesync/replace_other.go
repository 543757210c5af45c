//go:build !unix

package main

import (
	"context"

	"github.com/rs/zerolog"
)

// startAgain stays behind as a supervisor, since Windows cannot replace a process.
func (p program) startAgain(ctx context.Context, log zerolog.Logger) error {
	return p.supervise(ctx, log)
}
