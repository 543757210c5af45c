// Package report writes one zip for a bug report, with no secret, name, path or address in it. docs/tools.md lists what it has.
package report

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/internal/replay"
)

// Sources are what a report is made from.
type Sources struct {
	// Versions and Settings go in as they are.
	Versions, Settings string
	// Answers are those of a running server's API, by the name of the file that each becomes.
	Answers map[string]any
	// Logs are paths, oldest first. One that is not there is skipped.
	Logs []string
	// Replay may be nil.
	Replay         *replay.Summary
	MaxReplayBytes int64
	// Private are texts that are to be removed wherever they appear.
	Private []string
}

// Build returns the zip, and lines for a person that say what it has and lacks. The zip has those too.
func Build(sources Sources) (_ []byte, contents []string, _ error) {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	var failure error
	add := func(name, what string, data []byte) {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now().UTC()})
		if err == nil {
			_, err = file.Write(data)
		}
		failure, contents = errors.Join(failure, err), append(contents, name+": "+what)
	}
	add("versions.txt", "the program and the system", []byte(sources.Versions))
	add("settings.txt", "the settings from the file and the variables, without those given to serve as flags", []byte(sources.Settings))

	log, err := readLogs(sources.Logs)
	if err != nil {
		return nil, nil, err
	}
	f := newFilter(sources, log)
	for _, name := range slices.Sorted(maps.Keys(sources.Answers)) {
		data, _ := json.MarshalIndent(f.keep("", sources.Answers[name]), "", " ") // it was JSON
		add(name, "from the running server", data)
	}
	if len(sources.Answers) == 0 {
		contents = append(contents, "No status, refusals or link figures: no server answers for this data directory.")
	}
	if len(log) > 0 {
		add("log.txt", fmt.Sprintf("the log's last %d lines", len(log)), f.log(log))
	} else {
		contents = append(contents, "No log: only a server that a game has started keeps one. Name another's with --log.")
	}

	var copied bytes.Buffer
	if sources.Replay == nil {
		contents = append(contents, "No replay.")
	} else if isCut, err := replay.WriteAnonymous(&copied, *sources.Replay, sources.MaxReplayBytes); err != nil {
		contents = append(contents, "No replay: it is damaged, or cannot be read.")
	} else if isCut {
		add("battle"+replay.Extension, "the start of a replay, which is larger than --max-replay-mb", copied.Bytes())
	} else {
		add("battle"+replay.Extension, "a replay, with its players named by their numbers", copied.Bytes())
	}
	listed := contents
	add("contents.txt", "", []byte(strings.Join(listed, "\n")+"\n"))
	failure = errors.Join(failure, archive.Close())
	return zipped.Bytes(), listed, failure
}
