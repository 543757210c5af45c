package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// Check refuses the database of a data directory if Open would, or if there is none. It changes nothing.
func Check(dataDir string) error {
	path, err := databasePath(dataDir)
	if err != nil {
		return err
	}
	found := false
	err = inspect(path, migrations, func(*sql.Tx, int) error {
		found = true
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	if !found {
		return fmt.Errorf("%s holds no database of battlesync's", dataDir)
	}
	return nil
}

// Copy writes one snapshot of a sound database to a new file. It does not hold up a running server.
func Copy(ctx context.Context, dataDir, to string) error {
	if err := Check(dataDir); err != nil {
		return err
	}
	path, err := databasePath(dataDir)
	if err != nil {
		return err
	}
	db, err := connect(path, "mode=rw")
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "VACUUM INTO ?", to)
	return errors.Join(err, db.Close())
}
