package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

func TestARecordedBattleIsVerifiedJudgedAndFoughtAgainAsATrace(t *testing.T) {
	if testing.Short() {
		t.Skip("it fights a battle in real time")
	}
	t.Parallel()
	dataDir := t.TempDir()
	join, stop := serve(t, dataDir, "--record")
	_, err := benchReport(t, "--server", join)
	testkit.Must(t, err)
	stop()
	replay := func(args ...string) string {
		cmd, complaint := command(t, append(append([]string{"replay"}, args...), "--data", dataDir)...)
		output, err := cmd.Output()
		if err != nil {
			t.Fatalf("replay %v: %v: %s%s", args, err, output, complaint)
		}
		return string(output)
	}
	var listed []struct{ Key string }
	if err := json.Unmarshal([]byte(replay("list", "--json")), &listed); err != nil || len(listed) != 1 {
		t.Fatalf("%v: %v", listed, err)
	}
	expectOutput(t, replay("verify", listed[0].Key[:6], "--json"), `"verified": true`)
	expectOutput(t, replay("judge", "--foot-speed", "0.1", "--horse-speed", "0.1"), "too_fast")

	trace := filepath.Join(t.TempDir(), "trace.csv")
	testkit.Must(t, os.WriteFile(trace, []byte(replay("trace")), 0o600))
	cmd, complaint := command(t, "bench", "--trace", trace, "--players=2", "--duration=1s")
	if err := cmd.Run(); err != nil {
		t.Errorf("%v: %s", err, complaint)
	}

	files, _ := filepath.Glob(filepath.Join(dataDir, "replays", "*"))
	data, err := os.ReadFile(files[0])
	testkit.Must(t, err)
	data[len(data)/2] ^= 1
	testkit.Must(t, os.WriteFile(files[0], data, 0o600))
	output, err := runWith(t, nil, "replay", "verify", files[0])
	expectOutput(t, output, "damaged")
	if err == nil {
		t.Error("a damaged replay passes")
	}
}
