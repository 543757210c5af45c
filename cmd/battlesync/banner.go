package main

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// banner is what serve prints for the host.
type banner struct {
	addresses             []reachable
	fingerprint           string
	links                 []string
	dataDir, settingsFile string
	// battleNodeAt is a battle node's advertised address.
	battleNodeAt string
}

func (b *banner) joinStrings() (joins []string) {
	if b.battleNodeAt != "" {
		return []string{b.battleNodeAt + "#" + b.fingerprint}
	}
	for _, r := range b.addresses {
		joins = append(joins, r.address.String()+"#"+b.fingerprint)
	}
	return joins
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
		section("Join string:", b.joinStrings()[0])
		section("Addresses:", b.describeAddresses()...)
	}
	section("Dashboard:", b.links...)
	if section("Data:", b.dataDir); b.settingsFile != "" {
		section("Settings:", b.settingsFile)
	}
	_ = w.Flush() // the log has the join string too
}

func (b *banner) describeAddresses() (lines []string) {
	public := false
	for _, r := range b.addresses {
		line := fmt.Sprint(r.address, " for ", r.audience())
		if r.adapter != "" {
			line += " (" + r.adapter + ")"
		}
		lines, public = append(lines, line), public || r.audience() == theInternet
	}
	if first := b.addresses[0].address; !public && !first.Addr().IsLoopback() {
		lines = append(lines, fmt.Sprintf("For the internet, forward UDP port %d on your router, and give out your public address.", first.Port()))
	}
	return lines
}
