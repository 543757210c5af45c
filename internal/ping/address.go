package ping

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/battlesync/battlesync/netcode"
)

const (
	lookUpTimeout = 15 * time.Second
	maxAddresses  = 4
)

// parseJoin reads a join string as client.Dial does.
func (t *trial) parseJoin() error {
	address, fingerprint, err := netcode.SplitJoinString(t.Join)
	if err != nil {
		return err
	}
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		host, digits = strings.Trim(address, "[]"), strconv.Itoa(netcode.DefaultPort)
	}
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || port == 0 || host == "" {
		return fmt.Errorf("join string %q: it should look like host:port#fingerprint", t.Join)
	}
	t.host, t.port, t.fingerprint = host, uint16(port), fingerprint
	return nil
}

func (t *trial) resolve(ctx context.Context) finding {
	if ip, err := netip.ParseAddr(t.host); err == nil {
		if ip = ip.Unmap(); ip.IsUnspecified() || ip.IsMulticast() || ip == netip.AddrFrom4([4]byte{255, 255, 255, 255}) {
			return fault.saying("%s is not the address of any one machine", ip).advising("Ask the host for the join string that the server prints.")
		}
		t.addresses = []netip.AddrPort{netip.AddrPortFrom(ip, t.port)}
		return fine.saying("%s, UDP port %d", ip, t.port)
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	ips, err := t.lookUp(ctx, "ip", t.host)
	if failure := (*net.DNSError)(nil); errors.As(err, &failure) && failure.IsNotFound || err == nil && len(ips) == 0 {
		return fault.saying("the name %q does not resolve", t.host).advising("Check its spelling, or ask the host for the IP address.")
	} else if err != nil {
		return fault.saying("the name %q could not be looked up: %v", t.host, err).
			advising("Check that this machine is online, or ask the host for the IP address.")
	}
	var names []string
	slices.SortStableFunc(ips, func(a, b netip.Addr) int { return cmp.Compare(a.Unmap().BitLen(), b.Unmap().BitLen()) })
	for _, ip := range ips[:min(len(ips), maxAddresses)] {
		t.addresses, names = append(t.addresses, netip.AddrPortFrom(ip.Unmap(), t.port)), append(names, ip.Unmap().String())
	}
	return fine.saying("%q is %s, UDP port %d", t.host, strings.Join(names, " and "), t.port)
}
