package main

import (
	"encoding/json"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"

	"github.com/battlesync/battlesync/internal/atomicfile"
)

const whereaboutsFileName = "server.json"

// whereabouts say where a data directory's server listens. The file stays if it is killed or restarted.
type whereabouts struct {
	Listen netip.AddrPort `json:"listen"`
	// Fingerprint tells it from another server that has since taken its ports.
	Fingerprint string `json:"fingerprint"`
	// HTTP is a link that works on its own machine, or empty.
	HTTP  string `json:"http"`
	Token string `json:"token"`
}

// readWhereabouts returns the zero value if there are none.
func readWhereabouts(dataDir string) (w whereabouts) {
	if data, err := os.ReadFile(filepath.Join(dataDir, whereaboutsFileName)); err == nil {
		_ = json.Unmarshal(data, &w) // a damaged file says nothing
	}
	return w
}

func (w whereabouts) write(dataDir string) error {
	data, _ := json.Marshal(w) // plain fields
	return atomicfile.Write(filepath.Join(dataDir, whereaboutsFileName), data)
}

func forgetWhereabouts(dataDir string) {
	_ = os.Remove(filepath.Join(dataDir, whereaboutsFileName)) // failing that, it is as after a crash
}

// samePortAgain returns where a server that may take any port is expected by the players of its last run, or else "".
func (w whereabouts) samePortAgain(listen string) string {
	if host, port, _ := net.SplitHostPort(listen); port == "0" && w.Listen.IsValid() {
		return net.JoinHostPort(host, strconv.Itoa(int(w.Listen.Port())))
	}
	return ""
}
