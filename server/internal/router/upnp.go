package router

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/huin/goupnp"
	"github.com/huin/goupnp/dcps/internetgateway2"
	"github.com/huin/goupnp/httpu"
	"github.com/huin/goupnp/soap"
	"github.com/huin/goupnp/ssdp"
)

const (
	// searchTime gives devices the one second that is the least a search can offer.
	searchTime, searchSends = 1300 * time.Millisecond, 2
	// maxDevices of a gateway's are read, and maxAnswerBytes of each answer.
	maxDevices, maxAnswerBytes = 4, 1 << 20
	// A port that is taken is followed by so many others, portStep apart.
	otherPorts, portStep = 8, 1009

	// Routers want the protocol in capitals.
	udp, description = "UDP", "battlesync"
	// Faults of the standard.
	conflict, onlyPermanentLeases, conflictWithOtherMechanism = 718, 725, 729
)

// connection is what the three services that map ports have in common.
type connection interface {
	GetServiceClient() *goupnp.ServiceClient
	GetExternalIPAddressCtx(ctx context.Context) (string, error)
	AddPortMappingCtx(ctx context.Context, remote string, external uint16, protocol string, internal uint16, client string, enabled bool, description string, leaseS uint32) error
	GetSpecificPortMappingEntryCtx(ctx context.Context, remote string, external uint16, protocol string) (internal uint16, client string, enabled bool, description string, leaseS uint32, err error)
	DeletePortMappingCtx(ctx context.Context, remote string, external uint16, protocol string) error
}

type upnp struct {
	connection
	own     netip.Addr
	renewAt time.Time
}

// gatewayOnly goes to no other machine, wherever a device or a redirection points, and through no proxy.
type gatewayOnly struct{ gateway netip.Addr }

func (g gatewayOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Hostname() != g.gateway.String() {
		return nil, errors.New("it points at another machine")
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
	}
	return response, err
}

// describe is the library's DeviceByURL, which would use the whole program's HTTP client.
func describe(ctx context.Context, web *http.Client, location *url.URL) (*goupnp.RootDevice, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := web.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	root, decoder := new(goupnp.RootDevice), xml.NewDecoder(response.Body)
	// What is read of it is ASCII, whatever it declares.
	decoder.DefaultSpace, decoder.CharsetReader = goupnp.DeviceXMLNamespace, func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	if err := decoder.Decode(root); err != nil {
		return nil, err
	}
	base, err := location.Parse(root.URLBaseStr)
	if err == nil {
		root.SetURLBase(base)
	}
	return root, err
}

// findUPnP heeds only the gateway. Any other device that offers mappings is not on the way out.
func findUPnP(ctx context.Context, w way) (found []protocol) {
	searcher, err := httpu.NewHTTPUClientAddr(w.own.String())
	if err != nil {
		return nil
	}
	defer func() { _ = searcher.Close() }()
	search, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	answers, _ := ssdp.RawSearch(search, searcher, ssdp.UPNPRootDevice, searchSends) // a failure is as good as silence
	read := map[string]bool{}
	for _, answer := range answers {
		location, err := answer.Location()
		if err != nil || location.Hostname() != w.gateway.String() || read[location.String()] || len(read) == maxDevices {
			continue
		}
		read[location.String()], found = true, append(found, connect(ctx, w, location)...)
	}
	return found
}

func connect(ctx context.Context, w way, location *url.URL) (found []protocol) {
	web := &http.Client{Transport: gatewayOnly{w.gateway}}
	root, err := describe(ctx, web, location)
	if err != nil {
		return nil
	}
	for _, c := range connectionsOf(root, location) {
		c.GetServiceClient().SOAPClient.HTTPClient = *web
		found = append(found, &upnp{connection: c, own: w.own})
	}
	return found
}

func connectionsOf(root *goupnp.RootDevice, location *url.URL) []connection {
	return slices.Concat(
		asConnections(internetgateway2.NewWANIPConnection2ClientsFromRootDevice(root, location)),
		asConnections(internetgateway2.NewWANIPConnection1ClientsFromRootDevice(root, location)),
		asConnections(internetgateway2.NewWANPPPConnection1ClientsFromRootDevice(root, location)),
	)
}

// asConnections ignores the error, which says that there are none.
func asConnections[C connection](services []C, _ error) (all []connection) {
	for _, service := range services {
		all = append(all, service)
	}
	return all
}

func (*upnp) String() string { return "UPnP" }

// faultOf returns 0 for an error that is not the router's answer.
func faultOf(err error) int {
	if fault, ok := errors.AsType[*soap.SOAPFaultError](err); ok {
		return fault.Detail.UPnPError.Errorcode
	}
	return 0
}

func (r *upnp) externalAddress(ctx context.Context) (netip.Addr, error) {
	text, err := r.GetExternalIPAddressCtx(ctx)
	if err != nil && faultOf(err) == 0 {
		return netip.Addr{}, errors.New("it has stopped answering")
	}
	address, _ := netip.ParseAddr(text)
	return address.Unmap().WithZone(""), nil
}

func (r *upnp) isOurs(ctx context.Context, internal, external uint16) bool {
	port, client, enabled, _, _, err := r.GetSpecificPortMappingEntryCtx(ctx, "", external, udp)
	return err == nil && enabled && port == internal && client == r.own.String()
}

// keep only looks while the lease is young, since some routers write each mapping to flash.
func (r *upnp) keep(ctx context.Context, internal, wanted uint16) (uint16, time.Duration, error) {
	if time.Now().Before(r.renewAt) && r.isOurs(ctx, internal, wanted) {
		return wanted, lease, nil
	}
	for tried := 0; ; tried++ {
		err := r.AddPortMappingCtx(ctx, "", wanted, udp, internal, r.own.String(), true, description, uint32(lease.Seconds()))
		if faultOf(err) == onlyPermanentLeases {
			err = r.AddPortMappingCtx(ctx, "", wanted, udp, internal, r.own.String(), true, description, 0)
		}
		switch fault := faultOf(err); {
		case err == nil, fault == conflict && r.isOurs(ctx, internal, wanted): // some take a renewal for a conflict
			r.renewAt = time.Now().Add(lease / 2)
			return wanted, lease, nil
		case fault == 0:
			return 0, 0, errors.New("it has given no answer that makes sense")
		case fault != conflict && fault != conflictWithOtherMechanism || tried == otherPorts:
			return 0, 0, fmt.Errorf("error %d", fault)
		}
		wanted = max(wanted+portStep, 1024) // never 0, which would forward every port
	}
}

// remove leaves alone a port that has since been given to another machine.
func (r *upnp) remove(ctx context.Context, _, external uint16) error {
	if _, client, _, _, _, err := r.GetSpecificPortMappingEntryCtx(ctx, "", external, udp); err == nil && client != r.own.String() {
		return nil
	}
	return r.DeletePortMappingCtx(ctx, "", external, udp)
}
