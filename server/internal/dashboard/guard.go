// Package dashboard has the web page, and what the routes behind it share: access, answers and streams of frames.
package dashboard

import (
	"crypto/sha256"
	"crypto/subtle"
	"embed"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
)

//go:embed ui
var files embed.FS

// contentTypes are not left to the system, since Windows' registry often has .js as text.
var contentTypes = map[string]string{
	".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
}

// Handler serves the page to anybody, as it does /healthz. The rest of routes is for this machine, and for those with the token.
func Handler(routes http.Handler, token string) http.Handler {
	ui, _ := fs.Sub(files, "ui") // a valid path
	page := http.FileServerFS(ui)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		switch first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/"); first {
		case "healthz":
			routes.ServeHTTP(w, r)
		case "api", "metrics", "debug":
			if err := checkAccess(r, token); err != nil {
				fail(w, err)
			} else {
				routes.ServeHTTP(w, r)
			}
		default:
			if kind := contentTypes[path.Ext(r.URL.Path)]; kind != "" {
				header.Set("Content-Type", kind)
			}
			page.ServeHTTP(w, r)
		}
	})
}

func checkAccess(r *http.Request, token string) error {
	if fromOtherPage(r) {
		return Refuse(http.StatusForbidden, "other_origin", "other web pages may not use this server")
	}
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	givenSum, sum := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	if token != "" && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(givenSum[:], sum[:]) == 1 || isLocal(r) {
		return nil
	}
	return Refuse(http.StatusUnauthorized, "bad_token", "from another machine, or by a name other than localhost, this needs the server's token")
}

// fromOtherPage trusts what a browser says of the request's source. It also holds for reads, which may be costly.
func fromOtherPage(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" { // sent only to loopback and over HTTPS, but right behind any proxy
		return site != "same-origin" && site != "none"
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		parsed, err := url.Parse(origin)
		return err != nil || !strings.EqualFold(parsed.Host, r.Host)
	}
	return false
}

// isLocal wants a loopback Host as well as a loopback peer, or a page whose name has been pointed here would pass.
func isLocal(r *http.Request) bool {
	for _, proxied := range [...]string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip", "Via"} {
		if r.Header.Get(proxied) != "" {
			return false
		}
	}
	host, _, err := net.SplitHostPort(r.Host)
	if err != nil {
		host = strings.Trim(r.Host, "[]")
	}
	named, _ := netip.ParseAddr(host)
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	return peer.Addr().IsLoopback() && (named.IsLoopback() || strings.EqualFold(host, "localhost"))
}
