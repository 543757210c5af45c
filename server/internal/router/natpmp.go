package router

import (
	"context"
	"errors"
	"net/netip"
	"strings"
	"time"

	natpmp "github.com/jackpal/go-nat-pmp"
)

// natPMPPatience is for two tries. Without one, the library would go on for two minutes.
const natPMPPatience = 700 * time.Millisecond

type natPMP struct{ *natpmp.Client }

func findNATPMP(_ context.Context, w way) []protocol {
	router := natPMP{natpmp.NewClientWithTimeout(w.gateway.AsSlice(), natPMPPatience)}
	if _, err := router.GetExternalAddress(); err != nil && !hasResultCode(err, "") {
		return nil
	}
	return []protocol{router}
}

// hasResultCode reads the library's text, since its errors have no types.
func hasResultCode(err error, code string) bool {
	return strings.Contains(err.Error(), "result code "+code)
}

func (natPMP) String() string { return "NAT-PMP" }

func (r natPMP) externalAddress(context.Context) (netip.Addr, error) {
	const networkFailure = "3"
	answer, err := r.GetExternalAddress()
	switch {
	case err == nil:
		return netip.AddrFrom4(answer.ExternalIPAddress), nil
	case hasResultCode(err, networkFailure):
		return netip.Addr{}, nil
	}
	return netip.Addr{}, err
}

func (r natPMP) keep(_ context.Context, internal, wanted uint16) (uint16, time.Duration, error) {
	answer, err := r.AddPortMapping("udp", int(internal), int(wanted), int(lease.Seconds()))
	if err != nil {
		return 0, 0, err
	}
	if answer.MappedExternalPort == 0 || answer.PortMappingLifetimeInSeconds == 0 {
		return 0, 0, errors.New("it has given no port")
	}
	return answer.MappedExternalPort, time.Duration(answer.PortMappingLifetimeInSeconds) * time.Second, nil
}

func (r natPMP) remove(_ context.Context, internal, _ uint16) error {
	_, err := r.AddPortMapping("udp", int(internal), 0, 0)
	return err
}
