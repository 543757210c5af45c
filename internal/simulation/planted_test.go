package simulation

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

var plant = flag.Bool("plant", false, "build the product with each planted fault, and want its checker to catch it")

// plantedFaults each replace one piece of the product's source, for one build.
var plantedFaults = []struct{ checker, name, file, sound, faulty string }{
	{"convergence", "a viewer that fell behind is not told what changed", "battle/outbox.go", "m.sendSpawns(changed, 0)", "m.sendSpawns(changed[:0], 0)"},
	{"indices", "an action keeps its sender's index", "battle/actions.go", "told.Agent = viewer.indexOf(a)", "told.Agent = m.indexOf(a)"},
	{"health", "a change of owner heals", "battle/ownership.go", "a.owner = to", "a.owner, a.declared.Health = to, a.declared.MaxHealth"},
	{"events", "shed actions are not counted", "battle/actions.go", "viewer.actionsShed++", ""},
	{"events", "a break repeats a mod message", "client/resume.go", "nextModMessage = b.modMessages + 1", "nextModMessage = b.modMessages"},
	{"events", "a break loses mod messages", "client/resume.go", "nextModMessage = b.modMessages + 1", ""},
	{"ownership", "a game is not told that it has lost an agent", "client/ownership.go", "b.queue.push(Relinquished{a.Index})", ""},
	{"ownership", "an enemy takes an absent player's party", "battle/ownership.go", "b.senior(p.info.Side)) //", "b.senior(wire.NoSide)) //"},
	{"results", "the routed also count as survivors", "battle/result.go", "troop.Routed++", "troop.Routed++; troop.Survivors++"},
	{"results", "members get another winner than the store", "server/internal/scene/life.go", "if s.stopping != nil {\n\t\tend.goodbye", "if end.result.Winner = wire.NoSide; s.stopping != nil {\n\t\tend.goodbye"},
	{"leaks", "a session's token is never forgotten", "server/internal/lobby/session.go", "delete(l.byToken, p.tokenHash)\n\tdelete(", "delete("},
	{"cheats", "one swing may hit a victim twice", "battle/hits.go", "slices.Contains(a.struck, b.nameOf(w))", "slices.Contains(a.struck[:0], b.nameOf(w))"},
	{"fairness", "a move after an outage gets no more room than any other", "battle/moves.go", "a.spareRunM+speed*ticks+", "a.spareRunM+speed*min(ticks, 2)+"},
	{"fairness", "a hit on a wounded man is late", "battle/hits.go", "w.agent == nil || !w.agent.alive:", "w.agent == nil || !w.agent.alive || w.agent.declared.Health < 10:"},
	{"fairness", "a break voids arrows that are released after it", "client/combat.go", "hit.Shot <= b.voidShots:", "hit.Shot <= 2*b.voidShots:"},
	{"fairness", "a pause holds before the games have heard of it", "battle/timescale.go", "max(fastest, f.percent)", "fastest"},
	{"convergence", "viewers do not count arrows", "client/verdicts.go", "b.spendAmmo(a, m.Weapon, m.Object)", ""},
	{"restarts", "a removal is not recorded", "battle/agent.go", "b.noteAgent(a, changedStanding)", ""},
	{"restarts", "a wound waits for the next checkpoint", "battle/damage.go", "b.noteAgent(victim, changedCondition)", ""},
	{"restarts", "a journal is synced only every ten seconds", "internal/journal/writer.go", "syncInterval = time.Second", "syncInterval = 10 * time.Second"},
	{"indices", "indices do not skip ahead after a power cut", "battle/restore.go", "nextLease(c.Issued, idLease, agentmap.Limit)", "c.Issued"},
	{"goods", "claimed loot stays to be claimed again", "server/internal/campaign/loot.go", "l.removeLoot(won)", "won.claimed = false"},
}

func TestEachPlantedFaultStillFitsTheSource(t *testing.T) {
	for _, fault := range plantedFaults {
		source, err := os.ReadFile(testkit.RepositoryFile(fault.file))
		if count := strings.Count(string(source), fault.sound); count != 1 {
			t.Errorf("%s has %q %d times, and must have it once: %v", fault.file, fault.sound, count, err)
		}
	}
}

func TestCheckersCatchPlantedFaults(t *testing.T) {
	if !*plant {
		t.Skip("takes a build for each fault; pass -plant")
	}
	for _, fault := range plantedFaults {
		t.Run(fault.checker+"/"+fault.name, func(t *testing.T) {
			const mostSeeds = 40
			binary := buildVariant(t, append(exactRuntime(t), patch{filepath.Join("..", "..", fault.file), fault.sound, fault.faulty})...)
			finding := regexp.MustCompile(`\[` + fault.checker + `\] .*`)
			for seed := uint64(1); seed <= mostSeeds; seed++ {
				if output, err := binary.run(t, seed, "-journals="+t.TempDir()); err != nil && finding.Match(output) {
					t.Logf("seed %d: %s", seed, finding.Find(output))
					return
				}
			}
			t.Errorf("%d seeds did not catch it", mostSeeds)
		})
	}
}
