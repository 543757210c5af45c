package csharp_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
)

// unzip returns a zip's files. A replay is followed by the contents of its chunks.
func unzip(t *testing.T, path string) map[string]string {
	archive, err := zip.OpenReader(path)
	testkit.Must(t, err)
	defer func() { testkit.Must(t, archive.Close()) }()
	files := map[string]string{}
	for _, file := range archive.File {
		content, err := file.Open()
		testkit.Must(t, err)
		data, err := io.ReadAll(content)
		testkit.Must(t, err)
		files[file.Name] = string(data)
		blocks, isReplay := bytes.CutPrefix(data, []byte("BSREPLAY\x02\x00"))
		for isReplay && len(blocks) > 0 {
			body := blocks[9 : 9+binary.LittleEndian.Uint32(blocks[1:])]
			if blocks[0] == 'C' {
				steps, err := io.ReadAll(flate.NewReader(bytes.NewReader(body[8+binary.LittleEndian.Uint32(body[4:]):])))
				testkit.Must(t, err)
				files[file.Name] += string(steps)
			}
			blocks = blocks[9+len(body):]
		}
	}
	return files
}

func TestAModWritesAReportWithNothingPrivate(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		dataDir, folder := filepath.Join(t.TempDir(), "Ottoline"), t.TempDir()
		defer func() {
			for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(100 * time.Millisecond) {
				if _, err := os.Stat(filepath.Join(dataDir, "server.json")); err != nil {
					return
				}
			}
			t.Error("the server has not stopped")
		}()
		private := []string{"wyvernhollow", "Isambard", "Perpetua", "Ottoline", "127.0.0.1", "203.0.113.77", "2001:db8", "fastness.example"}
		game := p.converse(t, "AHostWritesReports", serverProgram(t), dataDir, folder)
		for game.output.Scan() {
			private = append(private, game.output.Text())
		}
		game.finish()
		for name, wanted := range map[string]map[string]string{
			"with server.zip": {
				"versions.txt": `game v1\.3\.15\s+module Bannerlord\.Harmony v2\.3\.6`, "options.txt": `Password = \(set\)`, "log.txt": "scene connected",
				"refusals.txt": `Hit out_of_reach .* troop=\w+ tag=77`, "link.txt": "scene round_trip_ms=",
				"server/status.json": "ping_ms", "server/log.txt": "player connected", "server/settings.txt": "record = true", "server/battle.bsreplay": "Player 2",
			},
			"refused.zip": {"log.txt": "lobby ended: mods_differ"},
		} {
			files := unzip(t, filepath.Join(folder, name))
			for file, pattern := range wanted {
				if !regexp.MustCompile(pattern).MatchString(files[file]) {
					t.Errorf("%s of %s lacks %q:\n%s", file, name, pattern, files[file])
				}
			}
			for file, content := range files {
				for _, text := range private {
					if strings.Contains(strings.ToLower(content), strings.ToLower(text)) {
						t.Errorf("%s of %s has %q", file, name, text)
					}
				}
			}
		}
		if left, err := os.ReadDir(folder); err != nil || len(left) != 2 {
			t.Errorf("the folder has %v, %v", left, err)
		}
	})
}
