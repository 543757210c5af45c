// Package csharp_test builds the C# client, and runs its tests beside Go's server and client.
package csharp_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
)

const programTimeout = 3 * time.Minute

// platform is one way to run a C# program.
type platform struct{ name, launcher, framework, extension string }

var (
	dotnet = platform{"dotnet", "dotnet", "net10.0", ".dll"}
	mono   = platform{"mono", "mono", "net472", ".exe"}
)

func TestMain(m *testing.M) {
	if join := os.Getenv(goPlayersVariable); join != "" {
		playInGo(join)
		return
	}
	testkit.Overlap(8)
	status := m.Run()
	_ = os.RemoveAll(programDir) // it is in the temporary folder
	os.Exit(status)
}

// onEachPlatform runs a test on .NET, and as a .NET Framework 4.7.2 program under mono.
func onEachPlatform(t *testing.T, test func(*testing.T, platform)) {
	t.Parallel()
	for _, p := range []platform{dotnet, mono} {
		t.Run(p.name, func(t *testing.T) {
			p.require(t)
			t.Parallel()
			test(t, p)
		})
	}
}

func (p platform) require(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("builds and runs C# programs")
	}
	if version, err := exec.Command("dotnet", "--version").Output(); err != nil || bytes.IndexByte(version, '.') < 2 {
		testkit.Missing(t, "install the .NET SDK, 10 or later, and put dotnet on the PATH")
	}
	if err := build(); err != nil {
		t.Fatal(err)
	}
	_, noLauncher := exec.LookPath(p.launcher)
	if _, notBuilt := os.Stat(p.program("Tests")); noLauncher != nil || notBuilt != nil {
		testkit.Missing(t, "install mono with its 4.7.2 reference assemblies; in Debian that is mono-devel")
	}
}

var build = sync.OnceValue(func() error {
	// Go's test cache watches only the files that the test itself looks at.
	for _, sources := range []string{".", "../../docs/vectors"} {
		_ = filepath.WalkDir(sources, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.Name() == "artifacts" {
				return fs.SkipDir
			}
			_, _ = os.Stat(path)
			return nil
		})
	}
	_, err := runSDK("build", "BattleSync.slnx", "-c", "Release")
	return err
})

var programDir string

var buildProgram = sync.OnceValue(func() (err error) {
	if programDir, err = os.MkdirTemp("", "battlesync-program-"); err != nil {
		return err
	}
	if output, err := exec.Command("go", "build", "-o", programDir, "../../cmd/battlesync").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
})

// serverProgram returns the path of the real one.
func serverProgram(t testing.TB) string {
	testkit.Must(t, buildProgram())
	built, err := filepath.Glob(filepath.Join(programDir, "*"))
	testkit.Must(t, err)
	return built[0]
}

func runSDK(args ...string) ([]byte, error) {
	command := exec.Command("dotnet", append(args, "--nologo", "--disable-build-servers")...)
	command.Env = append(os.Environ(), "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1")
	output, err := command.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return output, nil
}

func (p platform) program(project string) string {
	path, _ := filepath.Abs(filepath.Join("artifacts", "bin", project, "release_"+p.framework, "BattleSync."+project+p.extension))
	return path
}

// command prepares a project's program, to run in the repository's root until the test ends.
func (p platform) command(t testing.TB, project string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), programTimeout)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, p.launcher, append([]string{p.program(project)}, args...)...)
	command.Dir = filepath.Join("..", "..")
	return command
}

// peer runs a [Peer] method on some input, and returns its output.
func (p platform) peer(t testing.TB, input []byte, nameAndArgs ...string) []byte {
	t.Helper()
	var log bytes.Buffer
	command := p.command(t, "Tests", append([]string{"peer"}, nameAndArgs...)...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &log
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", nameAndArgs[0], err, &log)
	}
	return output
}

func TestUnits(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		if output, err := p.command(t, "Tests").CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
	})
}
