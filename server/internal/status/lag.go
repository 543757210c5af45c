package status

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/stats"
)

// The causes of lag.
const (
	LagOfCPU    = "cpu"
	LagOfUpload = "upload"
	LagOfRelay  = "relay"
	LagOfLink   = "link"
	LagOfGame   = "game"
)

// Lag begins where a player starts to notice it.
const (
	laggingPingMs, laggingLoss = 250, 0.05
	// A path is narrow below this, or below half of a smaller budget.
	narrowPathKbps = 400
	// A game is slow below this, or below half of a low tick rate.
	slowFramesPerS = 12
	// The server is judged by the median of its last few seconds, so that one hiccup is no finding.
	judgedSeconds            = 7
	laggingMissedTicks       = 0.1
	fullShare, relaysOwnPing = 0.9, 0.4
)

// Finding is one cause of lag. Its sentences have no player's text.
type Finding struct {
	Cause string `json:"cause"`
	// Players are those whom it is about. It is empty for a cause that everybody suffers from.
	Players []wire.ClientID `json:"players"`
	Summary string          `json:"summary"`
	Advice  string          `json:"advice"`
}

// Diagnose fills in Lag from the rest of the status, and the history. What everybody suffers from comes first.
func (s *Status) Diagnose(history []stats.Sample) {
	var missedTicks, outKbps []float64
	for _, second := range history[max(len(history)-judgedSeconds, 0):] {
		missedTicks, outKbps = append(missedTicks, second.MissedTicks), append(outKbps, second.OutKbps)
	}
	s.diagnoseCPU(stats.Median(missedTicks))
	s.diagnoseUpload(stats.Median(outKbps))
	lagging := s.laggingPlayers(len(s.Lag) > 0)
	for _, p := range s.diagnoseRelay(lagging) {
		s.diagnoseLink(p)
	}
	for _, p := range s.Players {
		s.diagnoseGame(p)
	}
}

func (s *Status) find(cause, summary, advice string, players ...wire.ClientID) {
	s.Lag = append(s.Lag, Finding{cause, append([]wire.ClientID{}, players...), summary, advice})
}

func (s *Status) diagnoseCPU(missedTicks float64) {
	if missedTicks >= laggingMissedTicks {
		s.find(LagOfCPU, fmt.Sprintf("The server's processor does not keep up: it misses %.0f%% of its ticks.", 100*missedTicks),
			"Close other programs on this machine, or cap the frame rate of a game that runs on it. Failing that, lower tick-rate in the settings, or fight smaller battles.")
	}
	if s.Role == "lobby" && slices.ContainsFunc(s.Nodes, func(n Node) bool { return n.Busy >= fullShare }) {
		s.find(LagOfCPU, "A battle node's processor is nearly full.", "Start another battle node, or give that one a lower --max-scenes.")
	}
}

func (s *Status) diagnoseUpload(outKbps float64) {
	switch {
	case s.UploadKbps > 0 && outKbps >= fullShare*float64(s.UploadKbps):
		s.find(LagOfUpload, fmt.Sprintf("The server sends all that its cap of %d kbit/s allows, so everybody gets a coarser picture.", s.UploadKbps),
			"Raise upload-kbps in the settings, or set it to 0 to use all that your line carries.")
	case s.FoundUploadKbps > 0 && outKbps >= float64(s.FoundUploadKbps)/2:
		s.find(LagOfUpload, fmt.Sprintf("Your upload is full at about %d kbit/s, so everybody gets a coarser picture.", s.FoundUploadKbps),
			"Stop other uploads and streams in your home, and use a cable. Failing that, fight smaller battles, or let the friend with the best line host.")
	}
}

// laggingPlayers blames a player's own path. While the server is at fault too, only what it has beyond the others counts.
func (s *Status) laggingPlayers(serverLags bool) (lagging []Player) {
	var pingsMs, losses []float64
	for _, p := range s.Players {
		if serverLags && p.Connected && p.Battle != 0 {
			pingsMs, losses = append(pingsMs, p.PingMs), append(losses, p.Loss)
		}
	}
	usualPingMs, usualLoss := stats.Median(pingsMs), stats.Median(losses)
	for _, p := range s.Players {
		if serverLags {
			p.PathKbps = 0
		}
		// Outside a scene there are too few packets to tell a loss by.
		isPoor := p.PingMs-usualPingMs >= laggingPingMs || p.Battle != 0 && (p.Loss-usualLoss >= laggingLoss || s.isNarrow(p))
		if p.Connected && isPoor || !p.Connected && p.Battle != 0 {
			lagging = append(lagging, p)
		}
	}
	return lagging
}

func (s *Status) isNarrow(p Player) bool {
	return p.PathKbps > 0 && p.PathKbps < min(narrowPathKbps, cmp.Or(s.BudgetKbps/2, narrowPathKbps))
}

// diagnoseRelay returns the players whose lag the relay does not explain.
func (s *Status) diagnoseRelay(lagging []Player) (rest []Player) {
	for _, way := range s.Invitation.Ways {
		if way.Kind != "relay" {
			continue
		}
		relayed := countRelayed(s.Players)
		allSuffer := relayed > 1 && countRelayed(lagging) == relayed
		var blamed []wire.ClientID
		lagging = slices.DeleteFunc(lagging, func(p Player) bool {
			isFar := p.Connected && p.PingMs >= laggingPingMs && way.RoundTripMs >= relaysOwnPing*p.PingMs
			isRelays := isRelayed(p) && (way.Problem != "" || isFar || allSuffer)
			if isRelays {
				blamed = append(blamed, p.Client)
			}
			return isRelays
		})
		summary := fmt.Sprintf("The way through the relay is slow or loses data. The relay is %.0f ms from the server.", way.RoundTripMs)
		if way.Problem != "" {
			summary = fmt.Sprintf("These players come through the relay, and %s.", way.Problem)
		}
		if len(blamed) > 0 {
			s.find(LagOfRelay, summary, "Open a direct way with the internet switch, and send them the new join string. Or choose a relay that is nearer to you.", blamed...)
		}
	}
	return lagging
}

func isRelayed(p Player) bool { return p.Way == netcode.Relayed || p.Way == netcode.Tunnelled }

func countRelayed(players []Player) (count int) {
	for _, p := range players {
		if isRelayed(p) {
			count++
		}
	}
	return count
}

func (s *Status) diagnoseLink(p Player) {
	summary := fmt.Sprintf("This player's own link is poor: %.0f ms of ping, and %.0f%% loss.", p.PingMs, 100*p.Loss)
	advice := "Ask them to use a cable instead of Wi-Fi, and to stop downloads and streams. No setting of the server will help."
	switch {
	case !p.Connected:
		summary, advice = "This player's link is down.", "Their game keeps trying, and their seat is kept for a while. Ask them to check their connection."
	case s.isNarrow(p):
		summary = fmt.Sprintf("This player's own link carries only about %d kbit/s, so they get a coarser picture.", p.PathKbps)
	case p.Way == netcode.Tunnelled:
		advice = "Their network blocks UDP, so they come through a tunnel, where every loss is a stutter. Ask them to try another network, or to leave their VPN."
	}
	s.find(LagOfLink, summary, advice, p.Client)
}

func (s *Status) diagnoseGame(p Player) {
	const advice = "Ask them to lower their graphics settings or the battle's size, to close other programs, and to keep the game in front."
	switch {
	case !p.Connected:
	case p.Stalled:
		s.find(LagOfGame, "This player's game has stood still while its link was up, so its troops froze.", advice, p.Client)
	case p.FramesPerS > 0 && p.FramesPerS < min(slowFramesPerS, float64(s.TickRateHz)/2):
		s.find(LagOfGame, fmt.Sprintf("This player's game runs at about %.0f frames a second, so its troops move in jerks.", p.FramesPerS), advice, p.Client)
	}
}
