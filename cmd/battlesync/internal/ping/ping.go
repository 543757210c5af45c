// Package ping tries a server step by step, and tells a player what is wrong and what to do about it.
package ping

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
)

// Options say what to try.
type Options struct {
	Join, Password string
	// Wait is the patience for each answer.
	Wait time.Duration

	// For tests: a stand-in for DNS.
	lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// ErrFault means that a step has failed, and that the output says why.
var ErrFault = errors.New("the server cannot be played on from here")

// Run prints each step as it ends, and stops at the first fault.
func Run(ctx context.Context, out io.Writer, options Options) error {
	if options.Wait <= 0 || options.Wait > time.Minute {
		return fmt.Errorf("--wait is %v; it must be above 0, and a minute at most", options.Wait)
	}
	if options.lookUp == nil {
		options.lookUp = net.DefaultResolver.LookupNetIP
	}
	join, err := keys.ParseJoinString(options.Join)
	if err != nil {
		return err
	}
	t := &trial{Options: options, join: join}
	defer t.close()
	type step struct {
		name string
		try  func(context.Context) finding
	}
	steps := []step{{"address", t.resolve}, {"answer", t.reach}}
	if len(join.More) > 0 {
		steps = []step{{"ways", t.survey}}
	}
	for _, step := range append(steps, []step{{"link", t.measure}, {"upload", t.sendFullSize}, {"server", t.identify}, {"login", t.logIn}, {"download", t.receiveFullSize}}...) {
		f := step.try(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, err := io.WriteString(out, f.format(step.name)); err != nil {
			return err
		}
		if f.grade == fault {
			return ErrFault
		}
	}
	_, err = io.WriteString(out, "You can play on this server.\n")
	return err
}
