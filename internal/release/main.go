// Command release builds an archive of battlesync for each system, and their checksums.
// The same source, version and Go toolchain give the same bytes.
//
//	go run ./internal/release [--version v1.0.0] [--out dist] [--targets windows/amd64,...]
package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

var allTargets = []string{"windows/amd64", "windows/arm64", "linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"}

type release struct {
	Version string   `help:"The version to stamp (default: what git describe says)."`
	Out     string   `default:"dist" placeholder:"DIR" help:"Where to write (default: ${default})."`
	Targets []string `default:"${targets}" enum:"${targets}" placeholder:"OS/ARCH" help:"What to build (default: ${default})."`
}

func main() {
	var r release
	parsed := kong.Parse(&r, kong.Name("release"), kong.Vars{"targets": strings.Join(allTargets, ",")})
	parsed.FatalIfErrorf(r.write())
}

// safeVersion fits in a file's name and in the linker's flags.
var safeVersion = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+_-]*$`)

func (r release) write() error {
	root, err := output("", nil, "go", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return err
	}
	if r.Version == "" {
		if r.Version, err = output(root, nil, "git", "describe", "--tags", "--always", "--dirty"); err != nil {
			return fmt.Errorf("give a --version: %w", err)
		}
	}
	if !safeVersion.MatchString(r.Version) {
		return fmt.Errorf("the version %q must be of letters, digits and . + _ -, as in v1.0.0", r.Version)
	}
	papers, err := readPapers(os.DirFS(root))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.Out, 0o755); err != nil {
		return err
	}
	var sums strings.Builder
	for _, name := range slices.Compact(slices.Sorted(slices.Values(r.Targets))) {
		system, arch, _ := strings.Cut(name, "/")
		archive, err := r.pack(target{root, system, arch}, papers)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := r.save(archive); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.data), archive.name)
	}
	return r.save(file{name: "SHA256SUMS", data: []byte(sums.String())})
}

func (r release) pack(t target, papers []file) (archive file, err error) {
	program, err := t.build(r.Version)
	if err != nil {
		return archive, err
	}
	notices, err := t.notices()
	if err != nil {
		return archive, err
	}
	folder := fmt.Sprintf("battlesync-%s-%s-%s", r.Version, strings.Replace(t.system, "darwin", "macos", 1), t.arch)
	files := append([]file{program, notices}, papers...)
	for i := range files {
		files[i].name = path.Join(folder, files[i].name)
	}
	if t.system == "windows" {
		archive.name = folder + ".zip"
		archive.data, err = zipped(files)
	} else {
		archive.name = folder + ".tar.gz"
		archive.data, err = tarred(files)
	}
	return archive, err
}

func (r release) save(f file) error {
	name := filepath.Join(r.Out, f.name)
	if err := os.WriteFile(name, f.data, 0o644); err != nil {
		return err
	}
	_, err := fmt.Println(name)
	return err
}

// readPapers returns the licence and the documentation, without what editors and file managers hide there.
func readPapers(root fs.FS) (papers []file, err error) {
	for _, start := range []string{"LICENSE", "README.md", "CHANGELOG.md", "docs"} {
		err := fs.WalkDir(root, start, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.Contains(name, "/.") {
				return err
			}
			data, err := fs.ReadFile(root, name)
			papers = append(papers, file{name: name, data: data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return papers, nil
}
