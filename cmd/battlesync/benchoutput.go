package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

type outputFlags struct {
	JSON   bool   `name:"json" help:"Print the report as one JSON object."`
	Report string `placeholder:"FILE.html" help:"Also write the report as a page with charts."`
}

// outcome is what any of the bench commands produces.
type outcome interface {
	Table() string
	WriteHTML(io.Writer) error
	Err() error
}

type outputFile[T outcome] struct {
	flag, path string
	write      func(T, io.Writer) error
}

// runBench tries the output files first, so that a bad path does not cost a run. None of them may be the trace.
// It gives run the path of this program.
func runBench[T outcome](ctx context.Context, flags outputFlags, trace string,
	run func(self string, progress func(string)) (T, error), files ...outputFile[T],
) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	files = append(files, outputFile[T]{"--report", flags.Report, T.WriteHTML})
	files = slices.DeleteFunc(files, func(f outputFile[T]) bool { return f.path == "" })
	taken := []string{trace}
	for _, f := range files {
		if err := checkWritable(f.path, taken); err != nil {
			return fmt.Errorf("%s: %w", f.flag, err)
		}
		taken = append(taken, f.path)
	}

	progress := progressPrinter()
	result, err := run(self, progress)
	progress("")
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if err != nil {
		return err
	}
	if flags.JSON {
		err = json.NewEncoder(os.Stdout).Encode(result)
	} else {
		_, err = fmt.Print(result.Table())
	}
	for _, f := range files {
		err = errors.Join(err, f.save(result))
	}
	return errors.Join(err, result.Err())
}

func (f outputFile[T]) save(result T) error {
	var content bytes.Buffer
	if err := f.write(result, &content); err != nil {
		return err
	}
	return os.WriteFile(f.path, content.Bytes(), 0o666)
}

// checkWritable leaves the file as it was, or absent, in case the run fails.
func checkWritable(path string, taken []string) error {
	_, statErr := os.Lstat(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	opened, err := file.Stat()
	for _, other := range taken {
		if info, otherErr := os.Stat(other); err == nil && otherErr == nil && os.SameFile(opened, info) {
			err = fmt.Errorf("%s is already given to another flag", path)
		}
	}
	err = errors.Join(err, file.Close())
	if errors.Is(statErr, fs.ErrNotExist) {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
