package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// banner is what serve prints for the host.
type banner struct {
	addresses   []reachable
	fingerprint string
	links       []string
	dataDir     string
}

func (b *banner) joinStrings() (joins []string) {
	for _, r := range b.addresses {
		joins = append(joins, r.address.String()+"#"+b.fingerprint)
	}
	return joins
}

func (b *banner) print(out io.Writer) {
	w := tabwriter.NewWriter(out, 0, 0, 1, ' ', 0)
	row := func(label, format string, args ...any) { _, _ = fmt.Fprintf(w, label+"\t"+format+"\n", args...) }
	row("Join string:", "%s", b.joinStrings()[0])
	label := "Addresses:"
	for _, r := range b.addresses {
		if r.adapter != "" {
			row(label, "%s for %s (%s)", r.address, r.audience(), r.adapter)
		} else {
			row(label, "%s for %s", r.address, r.audience())
		}
		label = ""
	}
	first := b.addresses[0].address
	if !first.Addr().IsLoopback() && !slices.ContainsFunc(b.addresses, func(r reachable) bool { return r.audience() == "the internet" }) {
		row("", "For the internet, forward UDP port %d on your router, and give out your public address.", first.Port())
	}
	label = "Dashboard:"
	for _, link := range b.links {
		row(label, "%s", link)
		label = ""
	}
	row("Data:", "%s", b.dataDir)
	_ = w.Flush() // the log has the join string too
}
