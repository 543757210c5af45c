package router

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

const (
	service     = "urn:schemas-upnp-org:service:WANPPPConnection:1"
	soapReply   = `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>%s</s:Body></s:Envelope>`
	soapFault   = `<s:Fault><faultcode>s:Client</faultcode><faultstring>UPnPError</faultstring><detail><UPnPError><errorCode>%d</errorCode></UPnPError></detail></s:Fault>`
	rootXML     = `<?xml version="1.0" encoding="ISO-8859-1"?><root><device><serviceList><service><serviceType>` + service + `</serviceType><controlURL>%s</controlURL></service></serviceList></device></root>`
	noSuchEntry = 714
)

// quirkyRouter takes only permanent leases, and has given the usual port to another machine.
type quirkyRouter struct {
	control, external string
	clients           map[uint16]string
}

func (q *quirkyRouter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		_, _ = fmt.Fprintf(w, rootXML, q.control)
		return
	}
	var request struct {
		Body struct {
			Action struct {
				XMLName                           xml.Name
				NewExternalPort, NewLeaseDuration uint16
				NewInternalClient                 string
			} `xml:",any"`
		}
	}
	_ = xml.NewDecoder(r.Body).Decode(&request) // or else it is an unknown action
	action, fault, fields := request.Body.Action, 0, ""
	switch holder := q.clients[action.NewExternalPort]; action.XMLName.Local {
	case "GetExternalIPAddress":
		fields = "<NewExternalIPAddress>" + q.external + "</NewExternalIPAddress>"
	case "GetSpecificPortMappingEntry":
		fields = "<NewInternalPort>7347</NewInternalPort><NewInternalClient>" + holder + "</NewInternalClient><NewEnabled>1</NewEnabled><NewLeaseDuration>0</NewLeaseDuration>"
		fault = map[bool]int{true: noSuchEntry}[holder == ""]
	case "DeletePortMapping":
		delete(q.clients, action.NewExternalPort)
	case "AddPortMapping":
		if fault = map[bool]int{true: conflict}[holder != ""]; action.NewLeaseDuration != 0 {
			fault = onlyPermanentLeases
		} else if holder == "" {
			q.clients[action.NewExternalPort] = action.NewInternalClient
		}
	}
	body := fmt.Sprintf(`<u:%sResponse xmlns:u="%s">%s</u:%[1]sResponse>`, action.XMLName.Local, service, fields)
	if fault != 0 {
		w.WriteHeader(http.StatusInternalServerError)
		body = fmt.Sprintf(soapFault, fault)
	}
	_, _ = fmt.Fprintf(w, soapReply, body)
}

func talkTo(t *testing.T, q *quirkyRouter) protocol {
	web := httptest.NewServer(q)
	t.Cleanup(web.Close)
	location, err := url.Parse(web.URL + "/root.xml")
	testkit.Must(t, err)
	return connect(t.Context(), way{own: netip.MustParseAddr("192.168.1.20"), gateway: netip.MustParseAddr("127.0.0.1")}, location)[0]
}

func TestAQuirkyRouterMapsAnotherPortAndKeepsItsOthers(t *testing.T) {
	q := &quirkyRouter{control: "/control", external: "203.0.113.5", clients: map[uint16]string{7347: "192.168.1.30"}}
	m := &Mapping{Local: netip.MustParseAddrPort("0.0.0.0:7347")}
	for range 2 { // the second is a new run, which finds its own mapping
		m.talking = talkTo(t, q)
		if state, _ := m.ask(t.Context(), m.talking); state != (State{Mapped, "UPnP", netip.MustParseAddrPort("203.0.113.5:8356"), nil}) || len(q.clients) != 2 {
			t.Errorf("%+v, with %v", state, q.clients)
		}
	}
	for _, q.external = range []string{"0.0.0.0", "", "192.168.0.2", "100.64.3.3", "<b>"} {
		if state, _ := m.ask(t.Context(), m.talking); state.Outcome == Mapped {
			t.Errorf("%q passes for a public address", q.external)
		}
	}
	if err := m.Remove(t.Context(), false); err != nil || fmt.Sprint(q.clients) != "map[7347:192.168.1.30]" {
		t.Errorf("%v, with %v left", err, q.clients)
	}
}

func TestARouterCannotPointAtAnotherMachine(t *testing.T) {
	asked := false
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { asked = true }))
	defer other.Close()
	control := "http://localhost" + other.URL[len("http://127.0.0.1"):]
	if state, _ := new(Mapping).ask(t.Context(), talkTo(t, &quirkyRouter{control: control})); state.Outcome != Refused || asked {
		t.Errorf("%+v, and the other was asked: %v", state, asked)
	}
}
