package store

import "time"

const (
	// lockTimeout is how long a statement waits for another process's lock.
	lockTimeout = 2 * time.Second

	// minRecordInterval is the least time between two transactions that nobody waits for.
	minRecordInterval = 250 * time.Millisecond
	// diskPatience is how long a transaction may neither succeed nor fail before the disk counts as stuck.
	diskPatience = 10 * time.Second

	firstRetryDelay = time.Second
	maxRetryDelay   = 10 * time.Second
	// reminderInterval is the least time between two warnings of a failure.
	reminderInterval = time.Minute
)
