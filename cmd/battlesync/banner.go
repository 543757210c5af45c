package main

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/battlesync/battlesync/server"
)

// banner is what serve prints for the admin.
type banner struct {
	admission             server.Admission
	links                 []string
	dataDir, settingsFile string
	// battleNodeAt is a battle node's advertised address.
	battleNodeAt string
}

var whoCanJoin = map[server.Admission]string{
	server.ByKey:      "Anybody on this machine, your local network or your VPN. Others need the whole join string.",
	server.ByPassword: "Whoever has the password.",
	server.Open:       "Anybody who finds the port (--open).",
}

// follow prints the banner once the router and the relay have answered, and again whenever they change who can reach the server.
// It waits for neither.
func (b *banner) follow(ctx context.Context, out io.Writer, invite func() server.Invitation) {
	var printed *server.Invitation
	pause := 50 * time.Millisecond
	look := func() {
		now := invite()
		if now.IsSettled && (printed == nil || now.Outside != printed.Outside || routerAddress(&now) != routerAddress(printed)) {
			b.print(out, &now)
			printed, pause = &now, time.Second
		}
	}
	look()
	go func() {
		for ctx.Err() == nil {
			time.Sleep(pause)
			look()
		}
	}()
}

func routerAddress(invitation *server.Invitation) string {
	for _, way := range invitation.Ways {
		if way.Kind == "router" {
			return way.Address
		}
	}
	return ""
}

func (b *banner) print(out io.Writer, invitation *server.Invitation) {
	w := tabwriter.NewWriter(out, 0, 0, 1, ' ', 0)
	section := func(label string, lines ...string) {
		for _, line := range lines {
			_, _ = fmt.Fprintf(w, "%s\t%s\n", label, line)
			label = ""
		}
	}
	if b.battleNodeAt != "" {
		section("Battle node:", b.battleNodeAt)
	} else {
		section("Join string:", invitation.Join)
		section("Who can join:", whoCanJoin[b.admission])
		section("Ways in:", describeWays(invitation)...)
		section("From outside:", append([]string{invitation.Summary}, invitation.Advice...)...)
	}
	section("Dashboard:", b.links...)
	section("Data:", b.dataDir)
	if b.settingsFile != "" {
		section("Settings:", b.settingsFile)
	}
	_ = w.Flush() // the dashboard has the join string too
}

func describeWays(invitation *server.Invitation) (lines []string) {
	for _, way := range invitation.Ways {
		line := way.Address + " for " + way.For
		if way.Note != "" {
			line += " (" + way.Note + ")"
		}
		if way.Problem != "" {
			line += ", but " + way.Problem
		}
		lines = append(lines, line)
	}
	return lines
}
