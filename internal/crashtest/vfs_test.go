//go:build unix

package crashtest

import (
	"database/sql"
	"os"
	"sync"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// This file steps between SQLite and its own VFS, in this process, so that the product runs unchanged.

type (
	openFunc     = func(tls *libc.TLS, vfs, name, file uintptr, flags int32, outFlags uintptr) int32
	deleteFunc   = func(tls *libc.TLS, vfs, name uintptr, syncDir int32) int32
	writeFunc    = func(tls *libc.TLS, file, data uintptr, size int32, offset int64) int32
	truncateFunc = func(tls *libc.TLS, file uintptr, size int64) int32
	syncFunc     = func(tls *libc.TLS, file uintptr, flags int32) int32
)

var (
	realOpen     openFunc
	realDelete   deleteFunc
	realWrite    writeFunc
	realTruncate truncateFunc

	// paths has the path of each open file, by its address.
	paths sync.Map
	// tables are the method tables that have been changed.
	tables sync.Map
)

func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// replace puts a function that captures nothing into a slot of a C struct, and returns the one that was there.
func replace[F any](slot *uintptr, with F) (old F) {
	typed := (*F)(unsafe.Pointer(slot))
	old, *typed = *typed, with
	return old
}

// interpose must come before any other use of SQLite.
func interpose() error {
	tls := libc.NewTLS()
	defer tls.Close()
	vfs := at[sqlite3.Tsqlite3_vfs](sqlite3.Xsqlite3_vfs_find(tls, 0))
	realOpen, realDelete = replace(&vfs.FxOpen, openFile), replace(&vfs.FxDelete, deleteFile)

	// A database and its journal have a table each. Both are changed now, while nothing else runs.
	dir, err := os.MkdirTemp("", "crashtest")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	db, err := sql.Open("sqlite", dir+"/first.db")
	if err != nil {
		return err
	}
	if _, err := db.Exec("CREATE TABLE t (c)"); err != nil {
		return err
	}
	return db.Close()
}

func openFile(tls *libc.TLS, vfs, name, file uintptr, flags int32, outFlags uintptr) int32 {
	code := realOpen(tls, vfs, name, file, flags, outFlags)
	if code != sqlite3.SQLITE_OK {
		return code
	}
	paths.Store(file, libc.GoString(name))
	address := at[sqlite3.Tsqlite3_file](file).FpMethods
	if _, changed := tables.LoadOrStore(address, true); !changed {
		methods := at[sqlite3.Tsqlite3_io_methods](address)
		realWrite, realTruncate = replace(&methods.FxWrite, writeFile), replace(&methods.FxTruncate, truncateFile)
		replace[syncFunc](&methods.FxSync, syncFile)
	}
	return code
}

func pathOf(file uintptr) string {
	path, _ := paths.Load(file)
	return path.(string)
}

func writeFile(tls *libc.TLS, file, data uintptr, size int32, offset int64) int32 {
	path := pathOf(file)
	return diskOf(path).write(path, libc.GoBytes(data, int(size)), offset, func(size int) int32 {
		return realWrite(tls, file, data, int32(size), offset)
	})
}

func truncateFile(tls *libc.TLS, file uintptr, size int64) int32 {
	path := pathOf(file)
	return diskOf(path).truncate(path, size, func() int32 { return realTruncate(tls, file, size) })
}

// syncFile leaves the real disk out: a disk keeps its own account of what is durable.
func syncFile(_ *libc.TLS, file uintptr, _ int32) int32 {
	path := pathOf(file)
	return diskOf(path).sync(path)
}

func deleteFile(tls *libc.TLS, vfs, name uintptr, syncDir int32) int32 {
	diskOf(libc.GoString(name)).forget(libc.GoString(name))
	return realDelete(tls, vfs, name, syncDir)
}
