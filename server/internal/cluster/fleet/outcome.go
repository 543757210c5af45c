package fleet

import (
	"errors"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/cluster/bus"
)

// takeOutcome returns nil once any result in it is on the disk, or is found not to count. It may be given
// the same one any number of times, also of a scene from an earlier run.
func (f *Fleet) takeOutcome(o *bus.Outcome) error {
	if len(o.Result) == 0 {
		return f.call(func() { f.takeEnding(o) })
	}
	message, _ := wire.Unmarshal(o.Result)
	result, _ := message.(*wire.Result)
	if result == nil {
		return errors.New("the result makes no sense")
	}
	isSuperseded := false
	err := f.call(func() {
		r := f.remotes[o.Key]
		isSuperseded = r != nil && !o.IsRecorded && r.listing.Epoch > o.Epoch
	})
	if err != nil || isSuperseded {
		return err
	}
	counts, err := f.store(o, result)
	if counts {
		result.Unsaved = err != nil
		err = errors.Join(err, f.call(func() {
			if r := f.remotes[o.Key]; r != nil {
				r.end(result)
			}
		}))
	}
	return err
}

// store lets a result replace only the one that stands in for it, as aborted, and only if it was fought out.
func (f *Fleet) store(o *bus.Outcome, result *wire.Result) (counts bool, err error) {
	f.resultsMu.Lock()
	defer f.resultsMu.Unlock()
	stored, err := f.disk.FindResult(o.Key)
	if err != nil {
		return false, err
	}
	record := o.StoredResult(o.Ended, result, o.PlayerIDs).Because(o.Cause)
	isFoughtOut := result.Reason != wire.ReasonAborted && result.Reason != wire.ReasonAbandoned
	if stored == nil || stored.Ended.UnixMilli() == record.Ended.UnixMilli() || stored.Reason == string(wire.ReasonAborted) && isFoughtOut {
		return true, <-f.disk.Writer.Save(record)
	}
	return false, nil
}

// takeEnding is for a scene that has left its node without a result.
func (f *Fleet) takeEnding(o *bus.Outcome) {
	switch r := f.remotes[o.Key]; {
	case r == nil || !r.assigned || r.node != o.Node || r.listing.Epoch != o.Epoch:
	case o.IsSuspended:
		r.isStale = false
		r.move()
	case r.listing.Place != nil:
		r.end(nil)
	default:
		r.abandon()
	}
}
