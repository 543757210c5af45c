// Package quota limits what one address may do.
package quota

import (
	"net/netip"

	"golang.org/x/time/rate"
)

const maxTrackedAddresses = 4096

// Household returns an IPv4 address, or an IPv6 address's /64.
func Household(address netip.Addr) netip.Addr {
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}

// PerHousehold is a rate for each. It forgets them all when there are too many, so it needs an overall rate beside it.
type PerHousehold struct {
	PerS     rate.Limit
	Burst    int
	limiters map[netip.Addr]*rate.Limiter
}

func (p *PerHousehold) Allow(address netip.Addr) bool {
	address = Household(address)
	limiter := p.limiters[address]
	if limiter == nil {
		if p.limiters == nil || len(p.limiters) == maxTrackedAddresses {
			p.limiters = map[netip.Addr]*rate.Limiter{}
		}
		limiter = rate.NewLimiter(p.PerS, p.Burst)
		p.limiters[address] = limiter
	}
	return limiter.Allow()
}
