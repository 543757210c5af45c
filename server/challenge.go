package server

import (
	"fmt"
	"hash/fnv"
	"strings"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

type challenge struct {
	request  wire.Request
	opponent *player
	location string
	expires  time.Time
}

func (l *lobby) challenge(p *player, m *wire.Challenge) {
	switch opponent := l.players[m.Opponent]; {
	case opponent == nil || opponent.guest == nil || opponent == p:
		l.reply(p, m.Request, wire.ReasonNoSuchPlayer, fmt.Sprintf("there is no other player %d", m.Opponent))
	case p.seat.Battle != 0 || p.challenge != nil:
		l.reply(p, m.Request, wire.ReasonBusy, "you are in a battle, or have a challenge open")
	case opponent.seat.Battle != 0:
		l.reply(p, m.Request, wire.ReasonBusy, fmt.Sprintf("that player is in battle %d, which you can join", opponent.seat.Battle))
	case !p.entries.Allow():
		l.reply(p, m.Request, wire.ReasonTooOften, "too many challenges and joins; wait a few seconds")
	default:
		p.challenge = &challenge{m.Request, opponent, m.Location, time.Now().Add(challengeTimeout)}
		l.tell(opponent, &wire.Challenged{By: p.id, Name: p.name, Location: m.Location})
	}
}

func (l *lobby) answer(p *player, m *wire.Answer) {
	challenger := l.players[m.Challenger]
	if challenger == nil || challenger.challenge == nil || challenger.challenge.opponent != p {
		l.reply(p, m.Request, wire.ReasonNoChallenge, "that challenge is no longer open")
		return
	}
	c := challenger.challenge
	challenger.challenge = nil
	if m.Accept {
		l.openBattle(c.location, challenger, p, c.request, m.Request)
		return
	}
	l.reply(challenger, c.request, wire.ReasonDeclined, "the challenge was declined")
	l.reply(p, m.Request, "", "")
}

// endChallenge refuses the challenge that a player has made, if any.
func (l *lobby) endChallenge(challenger *player, reason wire.Reason, detail string) {
	if c := challenger.challenge; c != nil {
		challenger.challenge = nil
		l.reply(challenger, c.request, reason, detail)
		l.tell(c.opponent, &wire.ChallengeEnded{By: challenger.id})
	}
}

// endChallengesOf refuses every challenge by or to a player.
func (l *lobby) endChallengesOf(p *player, reason wire.Reason, detail string) {
	for _, challenger := range l.players {
		if c := challenger.challenge; c != nil && (challenger == p || c.opponent == p) {
			l.endChallenge(challenger, reason, detail)
		}
	}
}

// defaultScenes are names for a mod to map onto its own battlefields.
var defaultScenes = []string{"field_1", "field_2", "field_3", "field_4", "field_5", "field_6", "field_7", "field_8"}

// pickScene always gives a location the same one of its scenes, so that a second battle there has the same ground.
func pickScene(scenesAt map[string][]string, location string) string {
	scenes := scenesAt[""]
	for name, listed := range scenesAt {
		if strings.EqualFold(name, location) {
			scenes = listed
		}
	}
	if len(scenes) == 0 {
		scenes = defaultScenes
	}
	hash := fnv.New32a()
	hash.Write([]byte(strings.ToLower(location)))
	return scenes[hash.Sum32()%uint32(len(scenes))]
}
