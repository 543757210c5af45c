package store

import (
	"database/sql"
	"errors"
	"fmt"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrInDoubt marks a failed commit that the disk may have taken all the same. A crash may then bring it back, whole,
// until its caller has had the undoing of it committed.
var ErrInDoubt = errors.New("the disk may have taken it")

// Change is what one transaction stores.
type Change struct {
	// A result whose Key is already there changes nothing, and an empty Key is an error.
	// An aborted result with no parties stands in for one that was lost, and gives way if that turns up.
	Results []Result
	// Records are applied in order.
	Records []Record
}

// Commit stores all of a change or none of it, and it is on the disk when Commit returns nil.
// A locked database fails it in about 2 s.
func (s *Store) Commit(change Change) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	err := s.commit(change)
	s.lastFailed = err != nil
	if err != nil {
		return fmt.Errorf("cannot save to %s: %w", s.path, err)
	}
	s.measure()
	return nil
}

func (s *Store) commit(change Change) error {
	if err := s.restoreIfMoved(); err != nil {
		return err
	}
	// After a failure even a change that changes nothing writes a page, so that its success means something.
	err := s.transact(change, s.lastFailed)
	if mayBeInLog(err) {
		// Recovery would find the failed commit in the log, unless another is written over it.
		overwriteErr := s.transact(Change{}, true)
		if overwriteErr != nil {
			return errors.Join(err, ErrInDoubt)
		}
	}
	if err != nil {
		return err
	}
	if err := s.restoreIfMoved(); err != nil {
		return errors.Join(err, ErrInDoubt)
	}
	return nil
}

func (s *Store) transact(change Change, mustWrite bool) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	defer rollBack(tx)
	if mustWrite {
		if _, err := tx.Exec(fmt.Sprint("PRAGMA application_id = ", applicationID)); err != nil {
			return err
		}
	}
	if err := apply(tx, change); err != nil {
		return err
	}
	return tx.Commit()
}

func apply(tx *sql.Tx, change Change) error {
	for _, r := range change.Results {
		if err := insertResult(tx, r); err != nil {
			return err
		}
	}
	for _, r := range change.Records {
		if err := putRecord(tx, r); err != nil {
			return err
		}
	}
	return nil
}

// mayBeInLog reports whether a commit can have failed after its last page was written.
func mayBeInLog(err error) bool {
	failure, fromSQLite := errors.AsType[*sqlite.Error](err)
	return fromSQLite && hasCode(err, sqlite3.SQLITE_IOERR) && failure.Code() != sqlite3.SQLITE_IOERR_WRITE
}

// Cause says why a commit failed, in words for players. It names no path.
func Cause(err error) string {
	switch {
	case hasCode(err, sqlite3.SQLITE_FULL), errors.Is(err, syscall.ENOSPC):
		return "the server's disk is full"
	case hasCode(err, sqlite3.SQLITE_BUSY):
		return "another program has locked the server's database"
	case errors.Is(err, errStuck):
		return errStuck.Error()
	}
	return "the server cannot write to its disk"
}
