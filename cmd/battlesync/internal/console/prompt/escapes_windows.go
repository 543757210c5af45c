package prompt

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes has the console act on the editor's cursor movements, which it would otherwise print.
func enableEscapes(out *os.File) (restore func() error, err error) {
	handle := windows.Handle(out.Fd())
	var mode uint32
	if err := windows.GetConsoleMode(handle, &mode); err != nil {
		return nil, err
	}
	restore = func() error { return windows.SetConsoleMode(handle, mode) }
	return restore, windows.SetConsoleMode(handle, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
}
