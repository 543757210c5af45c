package browsertest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/battlesync/battlesync/client"
)

func TestTokenFormBehindAProxy(t *testing.T) {
	h, b := start(t)
	b.failedRequestsAreMeant = true
	h.startDuel(plainCast)
	target, err := url.Parse(h.web.URL)
	must(t, err)
	proxy := httptest.NewServer(http.StripPrefix("/games/battlesync", httputil.NewSingleHostReverseProxy(target)))
	defer proxy.Close()
	defer b.do(chromedp.Navigate("about:blank")) // which closes the stream that Close would wait for

	b.do(chromedp.Navigate(proxy.URL + "/games/battlesync/"))
	b.see(".token-form", "dashboard.token")
	b.press("guess" + kb.Enter)
	b.see(".problem", "not this server's token")
	b.press(token + kb.Enter)
	b.see(".party", "Ira")

	b.do(chromedp.Reload())
	b.see(".party", "Ira")
}

func TestTokenLinkAndCopyingOverPlainHTTP(t *testing.T) {
	h, b := start(t)
	b.do(chromedp.Navigate(h.lanURL() + "/#token=" + token))
	b.see("#server", "Test server")
	if address := run(b, chromedp.Location()); strings.Contains(address, token) {
		t.Errorf("the address bar still has the token: %s", address)
	}
	if eval[bool](b, `isSecureContext`) {
		t.Fatal("this is a secure context, so it does not test plain http")
	}

	b.click(`[aria-label="Copy the join string"]`, "")
	b.see(".toast", "is copied")
	b.visit("players")
	h.dial(client.Options{Name: "Ira"})
	b.click("[type=search]", "")
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Commands: []string{"paste"}})
	must(t, err)
	b.await(`document.activeElement.value === %s`, h.join)
}

// statusRecorder counts the answers that refuse.
type statusRecorder struct {
	http.ResponseWriter
	forbidden *atomic.Int32
}

func (r statusRecorder) WriteHeader(status int) {
	if status == http.StatusForbidden {
		r.forbidden.Add(1)
	}
	r.ResponseWriter.WriteHeader(status)
}

func TestAnotherPageCannotDriveIt(t *testing.T) {
	h, b := start(t)
	d := h.startDuel(plainCast)
	var forbidden atomic.Int32
	h.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(statusRecorder{w, &forbidden}, r)
	})
	kick := fmt.Sprintf("%s/api/players/%d/kick", h.web.URL, d.owner.ID())
	end := fmt.Sprintf("%s/api/battles/%d/end", h.web.URL, d.attacker.ID())
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><form method="post" action="%s" target="sink"></form><iframe name="sink"></iframe>`, end)
	}))
	defer other.Close()
	b.do(chromedp.Navigate(other.URL))

	outcomes := eval[[]string](b, `Promise.allSettled([
		fetch(%s + '/api/status'),
		fetch(%[1]s + '/api/mode', { method: 'PUT', body: '{"mode": "observe"}' }),
		fetch(%s, { method: 'POST', mode: 'no-cors' }).then((response) => response.json()),
	]).then((all) => all.map(({ status }) => status))`, h.web.URL, kick)
	for i, outcome := range outcomes {
		if outcome != "rejected" {
			t.Errorf("the other page read the answer to its request %d", i)
		}
	}
	eval[chromedp.Void](b, `document.forms[0].submit()`)
	b.until("the server to forbid all four requests", func() bool { return forbidden.Load() >= 4 })
	if s := h.status(); s.Mode != "enforce" || len(s.Players) != 2 || len(s.Scenes) != 1 {
		t.Errorf("the other page changed the server: %+v", s)
	}

	// Nor can it frame the dashboard, to steal a click.
	eval[chromedp.Void](b, `document.body.append(Object.assign(document.createElement('iframe'), { src: %s + '/' }))`, h.web.URL)
	b.until("the browser to refuse both frames", func() bool { return b.complaintsAbout("frame-ancestors") >= 2 })
	b.forgetComplaints()
}
