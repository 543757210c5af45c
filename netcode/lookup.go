package netcode

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"

	"github.com/battlesync/battlesync/internal/keys"
)

// maxAddresses of one name are tried.
const maxAddresses = 4

// LookUp returns a way's addresses, IPv4 first.
func LookUp(ctx context.Context, way keys.Way) (addresses []netip.AddrPort, err error) {
	if ip, err := netip.ParseAddr(way.Host); err == nil {
		return []netip.AddrPort{netip.AddrPortFrom(ip.Unmap(), way.Port)}, nil
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", way.Host)
	for _, ip := range ips {
		addresses = append(addresses, netip.AddrPortFrom(ip.Unmap(), way.Port))
	}
	slices.SortFunc(addresses, func(a, b netip.AddrPort) int {
		return cmp.Or(cmp.Compare(a.Addr().BitLen(), b.Addr().BitLen()), a.Compare(b))
	})
	// Both families keep some.
	if firstIPv6 := slices.IndexFunc(addresses, func(a netip.AddrPort) bool { return a.Addr().Is6() }); firstIPv6 >= maxAddresses {
		addresses = slices.Delete(addresses, maxAddresses-1, firstIPv6)
	}
	return addresses[:min(len(addresses), maxAddresses)], err
}

func isName(way keys.Way) bool {
	_, err := netip.ParseAddr(way.Host)
	return err != nil
}
