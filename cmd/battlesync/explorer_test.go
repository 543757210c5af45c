package main

import (
	"strings"
	"testing"
)

func TestDoubleClickServesAndHoldsTheWindow(t *testing.T) {
	for _, c := range []struct {
		byExplorer bool
		given      string
		status     int
		runs       string
		waits      bool
	}{
		{false, "", 0, "--help", false},
		{false, "serve", 1, "serve", false},
		{true, "", 0, "serve", false},
		{true, "", 1, "serve", true},
		{true, "results", 0, "results", true},
	} {
		keyboard, screen := strings.NewReader("\r\n"), new(strings.Builder)
		started := launch{c.byExplorer, keyboard, screen}
		args := started.arguments(strings.Fields(c.given))
		started.holdWindow(args, c.status)
		if args[0] != c.runs || (keyboard.Len() == 0) != c.waits || strings.Contains(screen.String(), "Press Enter") != c.waits {
			t.Errorf("%+v: runs %v and says %q", c, args, screen)
		}
	}
}
