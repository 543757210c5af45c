package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/battlesync/battlesync/internal/textfile"
)

const maxLogLines, maxLogBytes = 2000, 1 << 20

// logLine has fields if it is JSON. Others are those of a crash.
type logLine struct {
	text   string
	fields map[string]any
}

// readLogs returns the last lines of them all.
func readLogs(paths []string) (lines []logLine, _ error) {
	for _, path := range paths {
		tail, err := readTail(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot read the log: %w", err)
		}
		for text := range strings.Lines(tail) {
			line := logLine{text: strings.TrimSpace(text)}
			_ = json.Unmarshal([]byte(line.text), &line.fields) // failing that, it is plain text
			if line.text != "" {
				lines = append(lines, line)
			}
		}
	}
	return lines[max(len(lines)-maxLogLines, 0):], nil
}

// readTail returns whole lines. It also reads UTF-16, in which PowerShell saves a program's output.
func readTail(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	const markBytes = 2
	skippedBytes := max(info.Size()-maxLogBytes, 0) &^ 1
	data, err := io.ReadAll(io.MultiReader(io.NewSectionReader(file, 0, min(skippedBytes, markBytes)), io.NewSectionReader(file, skippedBytes, maxLogBytes+1)))
	text, undecodable := textfile.Decode(data)
	if undecodable != nil {
		text = string(data)
	}
	if skippedBytes > 0 {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text, err
}

// frame is the end of a line of a Go stack: the file and the line, without the folders of whoever built the program.
var frame = regexp.MustCompile(`(?m)/(\w+/\w+\.go:\d+)( \+0x[0-9a-f]+)?$`)

func framesIn(stack string) (frames []string) {
	for _, match := range frame.FindAllStringSubmatch(stack, -1) {
		frames = append(frames, match[1])
	}
	return frames
}

// log keeps, of lines that are not JSON, only a crash's cause and frames. The others may be the banner, with its join string.
func (f *filter) log(lines []logLine) (kept []byte) {
	for _, line := range lines {
		if line.fields != nil {
			data, _ := json.Marshal(f.keep("", line.fields)) // it was JSON
			kept = fmt.Appendf(kept, "%s\n", data)
		} else if strings.HasPrefix(line.text, "panic: ") || strings.HasPrefix(line.text, "fatal error: ") {
			kept = fmt.Appendf(kept, "%s\n", f.scrub(line.text))
		} else if frames := framesIn(line.text); frames != nil {
			kept = fmt.Appendf(kept, "\t%s\n", frames[0])
		}
	}
	return kept
}
