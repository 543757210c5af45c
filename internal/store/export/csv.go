package export

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/internal/store"
)

// csvHeading starts with a byte order mark, without which Excel does not read UTF-8.
const csvHeading = "\ufeff" +
	"id,key,battle,lobby,location,scene,started_utc,ended_utc,winner,reason," +
	"side,party,party_name,reserves," +
	"client,player,presence,kills,damage," +
	"troop,survivors,killed,wounded,routed\r\n"

// CSV writes one table, with a row for each battle, party and troop. Labels repeat on every row, but
// a party's reserves and a player's kills and damage are only on their first, so any count can be
// summed. A party without troops, a player without a party and a battle with neither get a row each.
func CSV(w io.Writer, dataDir string) error { return CSVOf(w, stored(dataDir)) }

// CSVOf is CSV for chosen results.
func CSVOf(w io.Writer, results Source) error {
	return format{opening: csvHeading, empty: csvHeading, render: renderRows}.write(w, results)
}

// csvRow is the part of a battle that one row shows. What is nil leaves its cells empty.
type csvRow struct {
	party  *store.Party
	player *store.Player
	troop  *store.Troop
}

func rowsOf(r store.Result) (rows []csvRow) {
	hasParty := map[*store.Player]bool{}
	for _, party := range r.Parties {
		row := csvRow{party: &party, player: playerOf(party, r.Players)}
		hasParty[row.player] = true
		if len(party.Troops) == 0 {
			rows = append(rows, row)
		}
		for i := range party.Troops {
			row.troop = &party.Troops[i]
			rows = append(rows, row)
		}
	}
	for i := range r.Players {
		if player := &r.Players[i]; !hasParty[player] {
			rows = append(rows, csvRow{player: player})
		}
	}
	if len(rows) == 0 {
		return []csvRow{{}}
	}
	return rows
}

func playerOf(party store.Party, players []store.Player) *store.Player {
	i := slices.IndexFunc(players, func(p store.Player) bool { return p.Client == party.Client })
	if party.Client == 0 || i < 0 {
		return nil
	}
	return &players[i]
}

func renderRows(out *bytes.Buffer, r store.Result) error {
	battle := []string{
		numberCell(r.ID), textCell(r.Key), numberCell(r.Battle), textCell(r.Lobby), textCell(r.Location), textCell(r.Scene),
		r.Started.Format(time.DateTime), r.Ended.Format(time.DateTime), textCell(r.Winner), textCell(r.Reason),
	}
	countedParties, countedPlayers := map[*store.Party]bool{}, map[*store.Player]bool{}
	for _, row := range rowsOf(r) {
		cells := slices.Concat(battle,
			row.partyCells(countedParties[row.party]), row.playerCells(countedPlayers[row.player]), row.troopCells())
		countedParties[row.party], countedPlayers[row.player] = true, true
		out.WriteString(strings.Join(cells, ",") + "\r\n")
	}
	return nil
}

func (row csvRow) partyCells(counted bool) []string {
	var side, party, name, reserves string
	if p := row.party; p != nil {
		side, party, name = textCell(p.Side), numberCell(p.Party), textCell(p.Name)
		if !counted {
			reserves = numberCell(p.Reserves)
		}
	} else if row.player != nil {
		side = textCell(row.player.Side)
	}
	return []string{side, party, name, reserves}
}

func (row csvRow) playerCells(counted bool) []string {
	var client, name, presence, kills, damage string
	if p := row.player; p != nil {
		client, name, presence = numberCell(p.Client), textCell(p.Name), textCell(p.Presence)
		if !counted {
			kills, damage = numberCell(p.Kills), numberCell(p.Damage)
		}
	} else if row.party != nil && row.party.Client != 0 {
		client = numberCell(row.party.Client)
	}
	return []string{client, name, presence, kills, damage}
}

func (row csvRow) troopCells() []string {
	t := row.troop
	if t == nil {
		return make([]string, 5)
	}
	return []string{textCell(t.Troop), numberCell(t.Survivors), numberCell(t.Killed), numberCell(t.Wounded), numberCell(t.Routed)}
}
