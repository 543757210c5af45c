package main

import (
	"bufio"
	"fmt"
	"io"
)

// launch is how the program was started: from a shell, or by a double click or a shortcut in Windows' Explorer,
// which gives it a window that closes with it.
type launch struct {
	byExplorer bool
	keyboard   io.Reader
	screen     io.Writer
}

// arguments supplies a command where none was given.
func (l launch) arguments(given []string) []string {
	switch {
	case len(given) > 0:
		return given
	case l.byExplorer:
		return []string{"serve"}
	}
	return []string{"--help"}
}

// holdWindow lets the user read an error, or any output but that of a server which was told to stop.
func (l launch) holdWindow(args []string, status int) {
	if l.byExplorer && (status != 0 || args[0] != "serve") {
		_, _ = fmt.Fprint(l.screen, "\nPress Enter to close this window.")
		_, _ = bufio.NewReader(l.keyboard).ReadString('\n') // without a keyboard there is nobody to wait for
	}
}
