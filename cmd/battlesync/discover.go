package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"github.com/battlesync/battlesync/client"
)

type discoverCommand struct {
	Targets []string      `arg:"" optional:"" name:"host" help:"Ask these instead of the local networks, as on a VPN without broadcast. Add :PORT only for a server with its own --discovery port."`
	Wait    time.Duration `default:"1s" help:"Time to wait for answers."`
	JSON    bool          `name:"json" help:"Print one JSON array."`
}

func (c *discoverCommand) Run(ctx context.Context) error { return c.list(ctx, os.Stdout) }

func (c *discoverCommand) list(ctx context.Context, out io.Writer) error {
	servers, err := client.Discover(ctx, client.DiscoverOptions{Targets: c.Targets, Wait: c.Wait})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return writeServersJSON(out, servers)
	case len(servers) == 0:
		_, err = io.WriteString(out, noServersAdvice)
	default:
		_, err = io.WriteString(out, serversTable(servers))
	}
	return err
}

const noServersAdvice = `No server answered.
The host's firewall must let in UDP ports 7330 to 7337, which are not the game's port.
On a VPN without broadcast, such as Tailscale, name the host: battlesync discover HOST
If you have a join string, try: battlesync ping JOIN-STRING
`

func writeServersJSON(out io.Writer, servers []client.FoundServer) error {
	type row struct {
		Name       string  `json:"name"`
		Players    int     `json:"players"`
		MaxPlayers int     `json:"max_players"`
		Version    string  `json:"version"`
		Compatible bool    `json:"compatible"`
		Password   bool    `json:"password"`
		PingMs     float64 `json:"ping_ms"`
		Join       string  `json:"join"`
	}
	rows := make([]row, len(servers))
	for i, s := range servers {
		rows[i] = row{s.Name, s.Players, s.MaxPlayers, s.Version, s.Compatible, s.NeedsPassword, float64(s.Ping.Microseconds()) / 1000, s.Join}
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(rows)
}

func serversTable(servers []client.FoundServer) string {
	rows := [][6]string{{"NAME", "PLAYERS", "VERSION", "PASSWORD", "PING", "JOIN STRING"}}
	for _, s := range servers {
		password := "no"
		if s.NeedsPassword {
			password = "yes"
		}
		if !s.Compatible {
			s.Version += " (incompatible)"
		}
		rows = append(rows, [6]string{s.Name, fmt.Sprint(s.Players, "/", s.MaxPlayers), s.Version, password, fmt.Sprintf("%.1f ms", s.Ping.Seconds()*1000), s.Join})
	}
	var columnCells [5]int // the last column is not padded
	for _, row := range rows {
		for i := range columnCells {
			columnCells[i] = max(columnCells[i], terminalCells(row[i]))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		for i, cells := range columnCells {
			text.WriteString(row[i] + strings.Repeat(" ", cells+2-terminalCells(row[i])))
		}
		text.WriteString(row[len(columnCells)] + "\n")
	}
	return text.String()
}

// terminalCells is what text/tabwriter gets wrong for names in East Asian scripts.
func terminalCells(text string) (cells int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			cells += 2
		} else if !unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
			cells++
		}
	}
	return cells
}
