package store

import "time"

const (
	// lockTimeout is how long a statement waits for another process's lock.
	lockTimeout = 2 * time.Second

	// maxUnsavedResults bounds a Writer's queue, counting the result being saved.
	maxUnsavedResults = 1000
	// minRecordInterval is the least time from the end of one of a Keeper's transactions to the next.
	minRecordInterval = 250 * time.Millisecond

	firstRetryDelay = time.Second
	maxRetryDelay   = 30 * time.Second
	// reminderInterval is the least time from one logged failure to the logging of a failed retry.
	reminderInterval = time.Minute
	// closeFailureBudget bounds the time that Writer.Close spends on attempts that fail. Without
	// it, a full queue and a locked database would hold up a shutdown for half an hour.
	closeFailureBudget = 5 * time.Second
)
