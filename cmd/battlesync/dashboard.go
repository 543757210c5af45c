package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/net/netutil"

	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/internal/textfile"
)

const (
	defaultHTTP   = "127.0.0.1:7380"
	tokenFileName = "dashboard.token"
	minTokenBytes = 12
	// maxHTTPConnections bounds what strangers can hold open.
	maxHTTPConnections = 256
)

type dashboardFlags struct {
	HTTP      string `name:"http" default:"127.0.0.1:7380" placeholder:"HOST:PORT" help:"TCP address of the dashboard, the API and the metrics, or off. With no host, other machines can reach it, with the token (default: ${default})."`
	HTTPToken string `name:"http-token" placeholder:"TEXT" help:"Token that other machines must show (default: a random one, kept in the data directory)."`
	Pprof     bool   `help:"Serve Go's profiles at /debug/pprof/."`
}

func (f *dashboardFlags) check() error {
	if _, _, err := net.SplitHostPort(f.HTTP); err != nil && !isOff(f.HTTP) {
		return fmt.Errorf("--http is %q; it must be HOST:PORT, such as %s, or off", f.HTTP, defaultHTTP)
	}
	if f.HTTPToken != "" && !usableToken(f.HTTPToken) {
		return fmt.Errorf("--http-token must have %d characters or more, in ASCII and with no spaces", minTokenBytes)
	}
	return nil
}

func isOff(setting string) bool { return strings.EqualFold(setting, "off") }

func usableToken(token string) bool {
	return len(token) >= minTokenBytes && !strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })
}

// listenHTTP returns nil for off. If the usual port is busy, it takes another.
func listenHTTP(address, usual string, logger zerolog.Logger) (net.Listener, error) {
	if isOff(address) {
		return nil, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil && address == usual {
		logger.Warn().Err(err).Msg("the dashboard's usual port is busy, so it takes another; choose one with --http HOST:PORT")
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot serve the dashboard on %s; choose another HOST:PORT with --http, or --http off: %w", address, err)
	}
	return listener, nil
}

// token is the flag's, or else the data directory's, which is made on first use.
func (f *dashboardFlags) token(dataDir string) (string, error) {
	if f.HTTPToken != "" {
		return f.HTTPToken, nil
	}
	return keptToken(filepath.Join(dataDir, tokenFileName))
}

// keptToken reads a random token from a file, which it makes on first use.
func keptToken(path string) (string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		data = []byte(rand.Text() + "\n")
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep a token: %w", err)
	}
	text, err := textfile.Decode(data)
	text = strings.TrimSpace(text)
	if err != nil || !usableToken(text) {
		return "", fmt.Errorf("%s must hold a token of %d characters or more, with no spaces; delete it to get a new one", path, minTokenBytes)
	}
	return text, nil
}

// dashboardLinks returns the link for this machine, if it can use one, and then those for others.
func dashboardLinks(listener net.Listener, token string) (links []string) {
	local := listener.Addr().(*net.TCPAddr).AddrPort()
	if own := adapters.OwnAddress(local); own.Addr().IsLoopback() {
		links = append(links, "http://"+own.String()+"/")
	}
	if isPublic(listener) {
		links = append(links, publicLink(listener)+"#token="+url.QueryEscape(token))
	}
	return links
}

// isPublic reports whether other machines can reach a listener.
func isPublic(listener net.Listener) bool {
	return !adapters.ReachableAt(listener.Addr().(*net.TCPAddr).AddrPort())[0].Address.Addr().IsLoopback()
}

// publicLink has no token, and is empty without a listener.
func publicLink(listener net.Listener) string {
	if listener == nil {
		return ""
	}
	return "http://" + adapters.ReachableAt(listener.Addr().(*net.TCPAddr).AddrPort())[0].Address.String() + "/"
}

// serveDashboard returns a function that stops it.
func serveDashboard(listener net.Listener, handler http.Handler, logger zerolog.Logger) (stop func()) {
	sampled := logger.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Second})
	web := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 16 << 10,
		ErrorLog: log.New(sampled, "dashboard: ", 0),
	}
	go func() { _ = web.Serve(netutil.LimitListener(listener, maxHTTPConnections)) }() // it ends with stop
	return func() {
		// A moment for the streams' last frames.
		ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
		defer cancel()
		_ = web.Shutdown(ctx)
		_ = web.Close()
	}
}
