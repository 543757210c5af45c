package simulation

import (
	"time"
	_ "unsafe" // for go:linkname
)

// kcpEpoch is what KCP counts its milliseconds from. It is the real time at which the process
// started, so unless a seed sets it, they turn at other instants in each run.
//
//go:linkname kcpEpoch github.com/xtaci/kcp-go/v5.refTime
var kcpEpoch time.Time
