// Package dashboard has the web page, and what the routes behind it share: access, answers and streams of frames.
package dashboard

import (
	"context"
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

// Access says who gets which routes.
type Access struct {
	// Admin is for this machine, and for those with the Token.
	Admin http.Handler
	Token string
	// Watchers is for those who show the WatchToken, wherever they are.
	Watchers   http.Handler
	WatchToken *WatchToken
}

// Handler serves the page to anybody, as it does /healthz.
func Handler(access Access) http.Handler {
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
			access.Admin.ServeHTTP(w, r)
		case "api", "metrics", "debug":
			Route(access.serve).ServeHTTP(w, r)
		default:
			if kind := contentTypes[path.Ext(r.URL.Path)]; kind != "" {
				header.Set("Content-Type", kind)
			}
			page.ServeHTTP(w, r)
		}
	})
}

func (a *Access) serve(w http.ResponseWriter, r *http.Request) error {
	given := bearerToken(r)
	watchToken, watchLife := a.WatchToken.current()
	switch {
	case fromOtherPage(r):
		return Refuse(http.StatusForbidden, "other_origin", "other web pages may not use this server")
	case isToken(given, a.Token), isLocal(r) && !strings.HasPrefix(given, watchPrefix):
		a.Admin.ServeHTTP(w, r)
	case isToken(given, watchToken):
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(watchLife, cancel)()
		a.Watchers.ServeHTTP(w, r.WithContext(ctx))
	case strings.HasPrefix(given, watchPrefix):
		return Refuse(http.StatusUnauthorized, "bad_token", "this link for watching is wrong, or has been revoked; ask the admin for a new one")
	default:
		return Refuse(http.StatusUnauthorized, "bad_token", "from another machine, or by a name other than localhost, this needs the server's token")
	}
	return nil
}

func bearerToken(r *http.Request) string {
	if scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(given)
	}
	return ""
}

func isToken(given, token string) bool {
	givenSum, sum := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token))
	return token != "" && subtle.ConstantTimeCompare(givenSum[:], sum[:]) == 1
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
