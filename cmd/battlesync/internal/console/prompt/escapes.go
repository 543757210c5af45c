//go:build !windows

package prompt

import "os"

func enableEscapes(*os.File) (restore func() error, err error) {
	return func() error { return nil }, nil
}
