package ping

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
)

// reach takes the first address that answers, as a client does. If none does, it explains the first.
func (t *trial) reach(ctx context.Context) finding {
	var failures []finding
	for _, address := range t.addresses {
		f := t.knock(ctx, address)
		if f.grade != fault {
			t.server = address
			return f
		}
		failures = append(failures, f)
	}
	first := failures[0]
	for _, other := range failures[1:] {
		first.what += "; " + other.what
	}
	return first
}

func (t *trial) knock(ctx context.Context, address netip.AddrPort) finding {
	const knocks = 8
	v := volley{to: address, count: knocks, sizeBytes: smallProbeBytes, interval: t.Wait / 2 / knocks, wait: t.Wait / 2, enough: 1, connected: true}
	o, err := v.fire(ctx)
	if err == nil && len(o.roundTrips) == 0 && !o.strange {
		v.connected = false
		o, err = v.fire(ctx)
	}
	if call := (*os.SyscallError)(nil); errors.As(err, &call) {
		err = call.Err // the rest repeats the address
	}
	switch {
	case len(o.roundTrips) > 0:
		return fine.saying("a battlesync server answers at %s", address)
	case isClosedPort(err):
		return fault.saying("nothing listens at %s: the port is reported closed", address).advising(slices.Concat(
			[]string{"Ask the admin whether the server is running, and whether this is the port in its join string."},
			adviceOn(address), []string{"A firewall that rejects the port looks the same."})...)
	case err != nil:
		return fault.saying("%s cannot be reached: %v", address, err).advising(slices.Concat(
			[]string{"Check that this machine is online, and that no firewall or VPN blocks the way."}, adviceOn(address))...)
	case o.strange:
		return fault.saying("what answers at %s is not a battlesync server", address).
			advising("Check the port against the join string. The admin's router may forward it to another program.")
	}
	return fault.saying("no answer from %s", address).advising(slices.Concat(adviceOn(address), []string{
		fmt.Sprintf("The server must be running, and the admin's firewall must let in UDP port %d.", address.Port()),
	})...)
}

var (
	sharedSpace = netip.MustParsePrefix("100.64.0.0/10")
	hamachi     = netip.MustParsePrefix("25.0.0.0/8")
	radmin      = netip.MustParsePrefix("26.0.0.0/8")
)

// adviceOn says what it takes to reach an address of this kind.
func adviceOn(address netip.AddrPort) []string {
	forward := fmt.Sprintf("the admin's router must forward UDP (not TCP) port %d to the server's machine", address.Port())
	switch ip := address.Addr(); {
	case ip.IsLoopback():
		return []string{"This address means your own machine. If the server is on another, ask the admin for that one's address."}
	case ip.IsPrivate() || ip.IsLinkLocalUnicast():
		return []string{
			"This is a private address, which works only on the admin's own network or VPN.",
			"Over the internet you need the admin's public address, and " + forward + ".",
		}
	case sharedSpace.Contains(ip):
		return []string{
			"This address is Tailscale's, or a provider's that shares one public address among its customers.",
			"With Tailscale, both of you must be connected to the same network. Otherwise no forwarding can help: use a VPN, or let somebody else run the server.",
		}
	case hamachi.Contains(ip):
		return []string{"This looks like a Hamachi address. Both of you must be online in the same Hamachi network."}
	case radmin.Contains(ip):
		return []string{"This looks like a Radmin VPN address. Both of you must be online in the same Radmin network."}
	case ip.Is6():
		return []string{fmt.Sprintf("This is an IPv6 address. Both of you need IPv6, and the admin's router must let in UDP port %d.", address.Port())}
	}
	return []string{
		"For a server at home, " + forward + ". The server asks it to with --internet.",
		"The admin's public address may have changed. From inside the admin's own network, use the private one.",
	}
}
