package export

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"github.com/battlesync/battlesync/internal/store"
)

const agentsHeading = "\ufeffid,key,agent,party,troop,tag,hero,horse,fate,health,max_health,felled_by,item,kind,kills,damage\r\n"

// AgentsCSV writes a row for each battle, agent and weapon, and one for an agent that did no damage. Agents are numbered from 0 in each battle.
func AgentsCSV(w io.Writer, dataDir string) error {
	return format{opening: agentsHeading, empty: agentsHeading, render: renderAgents}.list(w, dataDir)
}

func renderAgents(out *bytes.Buffer, r store.Result) error {
	for position, a := range r.Agents {
		felledBy := ""
		if a.FelledBy != nil {
			felledBy = strconv.Itoa(*a.FelledBy)
		}
		agent := strings.Join([]string{
			numberCell(r.ID), textCell(r.Key), strconv.Itoa(position), numberCell(a.Party), textCell(a.Troop), numberCell(a.Tag),
			strconv.FormatBool(a.Hero), strconv.FormatBool(a.Horse), textCell(a.Fate), numberCell(a.Health), numberCell(a.MaxHealth), felledBy,
		}, ",")
		if len(a.Weapons) == 0 {
			out.WriteString(agent + ",,,0,0\r\n")
		}
		for _, w := range a.Weapons {
			out.WriteString(strings.Join([]string{agent, numberCell(w.Item), textCell(w.Kind), numberCell(w.Kills), numberCell(w.Damage)}, ",") + "\r\n")
		}
	}
	return nil
}
