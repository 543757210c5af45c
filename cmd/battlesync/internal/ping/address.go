package ping

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"
)

const (
	lookUpTimeout = 15 * time.Second
	maxAddresses  = 4
)

func (t *trial) resolve(ctx context.Context) finding {
	if ip, err := netip.ParseAddr(t.join.Host); err == nil {
		ip = ip.Unmap()
		if ip.IsUnspecified() || ip.IsMulticast() || ip == netip.AddrFrom4([4]byte{255, 255, 255, 255}) {
			return fault.saying("%s is not the address of any one machine", ip).advising("Ask the admin for the join string that the server prints.")
		}
		t.addresses = []netip.AddrPort{netip.AddrPortFrom(ip, t.join.Port)}
		return fine.saying("%s, UDP port %d", ip, t.join.Port)
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	ips, err := t.lookUp(ctx, "ip", t.join.Host)
	if failure := (*net.DNSError)(nil); errors.As(err, &failure) && failure.IsNotFound || err == nil && len(ips) == 0 {
		return fault.saying("the name %q does not resolve", t.join.Host).advising("Check its spelling, or ask the admin for the IP address.")
	} else if err != nil {
		return fault.saying("the name %q could not be looked up: %v", t.join.Host, err).
			advising("Check that this machine is online, or ask the admin for the IP address.")
	}
	var names []string
	slices.SortStableFunc(ips, func(a, b netip.Addr) int { return cmp.Compare(a.Unmap().BitLen(), b.Unmap().BitLen()) })
	for _, ip := range ips[:min(len(ips), maxAddresses)] {
		t.addresses, names = append(t.addresses, netip.AddrPortFrom(ip.Unmap(), t.join.Port)), append(names, ip.Unmap().String())
	}
	return fine.saying("%q is %s, UDP port %d", t.join.Host, strings.Join(names, " and "), t.join.Port)
}
