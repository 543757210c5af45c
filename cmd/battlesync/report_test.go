package main

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/internal/testkit"
)

// inflateReplay returns a replay followed by the contents of its chunks.
func inflateReplay(t *testing.T, file []byte) []byte {
	all := bytes.Clone(file)
	for rest := file[10:]; len(rest) > 0; {
		body := rest[9 : 9+binary.LittleEndian.Uint32(rest[1:])]
		if rest[0] == 'C' {
			steps, err := io.ReadAll(flate.NewReader(bytes.NewReader(body[8+binary.LittleEndian.Uint32(body[4:]):])))
			testkit.Must(t, err)
			all = append(all, steps...)
		}
		rest = rest[9+len(body):]
	}
	return all
}

// writeReport returns the zip's files, having checked that they hold none of the private texts, and that a replay verifies.
func writeReport(t *testing.T, private []string, flags ...string) map[string]string {
	path := filepath.Join(t.TempDir(), "report.zip")
	cmd, stderr := command(t, append([]string{"report", "-o", path}, flags...)...)
	if err := cmd.Run(); err != nil {
		t.Fatal(err, stderr)
	}
	archive, err := zip.OpenReader(path)
	testkit.Must(t, err)
	defer func() { testkit.Must(t, archive.Close()) }()
	files := map[string]string{}
	for _, file := range archive.File {
		content, err := file.Open()
		testkit.Must(t, err)
		data, err := io.ReadAll(content)
		testkit.Must(t, err)
		if strings.HasSuffix(file.Name, replay.Extension) {
			unzipped := filepath.Join(t.TempDir(), file.Name)
			testkit.Must(t, os.WriteFile(unzipped, data, 0o600))
			verify, _ := command(t, "replay", "verify", unzipped)
			verify.Stderr = nil
			if output, err := verify.CombinedOutput(); err != nil {
				t.Errorf("the replay does not verify: %s", output)
			}
			data = inflateReplay(t, data)
		}
		files[file.Name] = string(data)
		for _, text := range private {
			if bytes.Contains(bytes.ToLower(data), bytes.ToLower([]byte(text))) {
				t.Errorf("%s has %q", file.Name, text)
			}
		}
	}
	return files
}

// fightThroughARestart has one hit refused, and then the attackers retreat.
func fightThroughARestart(t *testing.T, players []*client.Client, dataDir string) {
	battles, err := standin.Meet(t.Context(), players, "Sargot")
	testkit.Must(t, err)
	for seat, battle := range battles {
		man := client.Recruit{Troop: "spearman", Health: 100, Weapons: []client.Weapon{{MaxDamage: 30}}, Pose: client.Pose{Position: client.Vec3{X: float64(100 * seat)}}}
		testkit.Must(t, errors.Join(battle.Enter(client.Army{Agents: []client.Recruit{man}}), battle.Ready()))
	}
	var unseen []client.Event
	await := func(fits func(client.Event) bool) {
		for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(20 * time.Millisecond) {
			battles[0].Flush(time.Now())
			battles[1].Flush(time.Now())
			unseen = append(unseen, battles[0].Poll()...)
			if i := slices.IndexFunc(unseen, fits); i >= 0 {
				unseen = unseen[i+1:]
				return
			}
		}
		t.Fatal("an event has not come")
	}
	await(func(e client.Event) bool {
		stage, ok := e.(client.StageChanged)
		return ok && stage.Phase == client.Fighting
	})
	restart, stderr := command(t, "restart", "--data", dataDir)
	if err := restart.Run(); err != nil {
		t.Fatal(err, stderr)
	}
	await(func(e client.Event) bool { _, ok := e.(client.Interrupted); return ok })
	await(func(e client.Event) bool { _, ok := e.(client.CaughtUp); return ok })
	_, err = battles[0].Hit(client.Hit{Victim: 1, Damage: 10})
	testkit.Must(t, err)
	await(func(e client.Event) bool { _, ok := e.(client.Refused); return ok })
	testkit.Must(t, battles[0].Retreat(0))
	await(func(e client.Event) bool { _, ok := e.(client.Ended); return ok })
}

func TestAReportHasNothingPrivateWhetherOrNotTheServerRuns(t *testing.T) {
	const password, lobby, relayToken = "quince and medlar", "wyvernhollow", "tamarisk"
	dataDir := filepath.Join(t.TempDir(), "Ottoline Vane")
	settingsFile, logFile := filepath.Join(dataDir, "planted.toml"), filepath.Join(dataDir, heldLogName)
	testkit.Must(t, os.Mkdir(dataDir, 0o700))
	join, stop := serve(t, dataDir, "--record", "--password", password, "--name", "Marchpane Keep")
	parsed, err := keys.ParseJoinString(join)
	testkit.Must(t, err)
	private := []string{
		password, lobby, relayToken, "Ottoline", "Marchpane", "Isambard", "Perpetua", "127.0.0.1", "203.0.113.77", "2001:db8", "fastness.example", "gatehouse",
		parsed.Fingerprint, readWhereabouts(dataDir).Token,
	}
	var players []*client.Client
	for _, name := range []string{"Isambard", "Perpetua"} {
		player, err := client.Dial(t.Context(), join, client.Options{Name: name, Password: password, Lobby: lobby})
		testkit.Must(t, err)
		defer player.Close()
		players, private = append(players, player), append(private, player.Secret(), player.Session(), player.Claim(), string(player.PlayerID()))
	}
	for _, name := range []string{"server.key", "admission.key"} {
		if key, err := os.ReadFile(filepath.Join(dataDir, name)); err == nil {
			private = append(private, strings.TrimSpace(string(key[bytes.IndexByte(key, ':')+1:])))
		}
	}
	fightThroughARestart(t, players, dataDir)

	// No server reads these settings, so nothing is sent to their addresses.
	testkit.Must(t, os.WriteFile(settingsFile, []byte("password = '"+password+"'\nrelay = 'gatehouse:7348'\nrelay-token = '"+relayToken+"'\nlisten = '[2001:db8::7]:1'\ntick-rate = 25\n"), 0o600))
	flags := []string{"--data", dataDir, "--config", settingsFile}
	has := func(files map[string]string, wanted map[string]string) {
		t.Helper()
		for name, part := range wanted {
			if !strings.Contains(files[name], part) {
				t.Errorf("%s lacks %q:\n%s", name, part, files[name])
			}
		}
	}
	has(writeReport(t, private, append(flags, "--replay", "none")...), map[string]string{
		"versions.txt": "battlesync ", "settings.txt": "tick-rate = 25", "status.json": `"ping_ms"`, "refusals.json": "out_of_reach", "history.json": "samples", "contents.txt": "No replay",
	})

	planted := `{"level":"warn","message":"not registered at the relay; trying on","new_key":"` + relayToken + `","error":"gatehouse says ` + password +
		` to 203.0.113.77:7 and [2001:db8::1]:7 for fastness.example in ` + lobby + ` of Isambard"}` + "\nJoin string: " + join +
		"\npanic: open " + dataDir + ": denied\n\t" + filepath.ToSlash(dataDir) + "/src/battle/hits.go:12 +0x1d\n"
	testkit.Must(t, os.WriteFile(logFile, []byte(stop()+planted), 0o600))
	files := writeReport(t, private, flags...)
	has(files, map[string]string{"log.txt": "battle ended", "battle.bsreplay": "spearman", "contents.txt": "no server answers", "settings.txt": "password = (set)"})
	has(files, map[string]string{"log.txt": "trying on", "battle.bsreplay": "Player 2"})
	has(files, map[string]string{"log.txt": "\tbattle/hits.go:12"})
}

func TestAReportNamesBadInputAndOutlastsBadSettings(t *testing.T) {
	dir := t.TempDir()
	for flag, words := range map[string]string{
		"--replay=ABC": "neither a file nor the key", "--max-replay-mb=0": "from 1 to", "--log=" + filepath.Join(dir, "none"): "cannot read the log",
		"--data=" + filepath.Join(dir, "none"): "no data directory", "--output=" + filepath.Join(dir, "none", "r.zip"): "cannot write",
	} {
		cmd, stderr := command(t, "report", "--data", dir, "--output", filepath.Join(dir, "r.zip"), flag)
		if err := cmd.Run(); err == nil || !strings.Contains(stderr.String(), words) {
			t.Errorf("%s gives %v, %s", flag, err, stderr)
		}
	}
	broken := filepath.Join(dir, "broken.toml")
	testkit.Must(t, os.WriteFile(broken, []byte("grace = 'tamarisk'\n"), 0o600))
	if files := writeReport(t, []string{"tamarisk"}, "--data", dir, "--config", broken); !strings.Contains(files["settings.txt"], "could be read") {
		t.Error(files)
	}
}
