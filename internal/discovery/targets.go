package discovery

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

type lookUpFunc func(ctx context.Context, network, host string) ([]netip.Addr, error)

// destinations returns where to send queries: to the targets or, with none, to everywhere nearby.
func destinations(ctx context.Context, targets []string, lookUp lookUpFunc) (all []netip.AddrPort, err error) {
	if len(targets) > maxTargets {
		return nil, fmt.Errorf("there are %d targets; a search takes at most %d", len(targets), maxTargets)
	}
	add := func(addresses []netip.Addr, ports []uint16) {
		for _, port := range ports {
			for _, address := range addresses {
				if to := netip.AddrPortFrom(address.Unmap(), port); !slices.Contains(all, to) {
					all = append(all, to)
				}
			}
		}
	}
	if len(targets) == 0 {
		add(upNetworks().everywhere(), standardPorts())
	}
	for _, target := range targets {
		host, ports, err := splitAddress(target)
		address, notLiteral := netip.ParseAddr(host)
		if err != nil || host == "" || ports[0] == 0 || notLiteral != nil && strings.ContainsAny(host, "#/: ") {
			return nil, fmt.Errorf("target %q: it should look like host, or host:port with the discovery port", target)
		}
		addresses := []netip.Addr{address}
		if notLiteral != nil {
			if addresses, err = lookUp(ctx, "ip", host); err != nil {
				return nil, fmt.Errorf("target %q: %w", target, err)
			}
		}
		add(addresses, ports)
	}
	return all, nil
}
