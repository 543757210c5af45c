package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/battlesync/battlesync/server"
)

// banner is what serve prints for the admin.
type banner struct {
	addresses             []reachable
	joinString            string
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

func (b *banner) joinAddresses() (addresses []string) {
	if b.battleNodeAt != "" {
		return []string{b.battleNodeAt}
	}
	for _, r := range b.addresses {
		addresses = append(addresses, r.address.String())
	}
	return addresses
}

func (b *banner) print(out io.Writer) {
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
		section("Join string:", b.joinString)
		section("Who can join:", whoCanJoin[b.admission])
		section("Addresses:", b.describeAddresses()...)
	}
	section("Dashboard:", b.links...)
	section("Data:", b.dataDir)
	if b.settingsFile != "" {
		section("Settings:", b.settingsFile)
	}
	_ = w.Flush() // the dashboard has the join string too
}

func (b *banner) describeAddresses() (lines []string) {
	public := false
	for _, r := range b.addresses {
		line := fmt.Sprint(r.address, " for ", r.audience())
		if r.own.Adapter != "" {
			line += " (" + r.own.Adapter + ")"
		}
		lines, public = append(lines, line), public || r.audience() == theInternet
	}
	if first := b.addresses[0].address; !public && !first.Addr().IsLoopback() {
		lines = append(lines, fmt.Sprintf("For the internet, forward UDP port %d on your router, and put your public address before the #.", first.Port()))
	}
	return lines
}
