package testkit

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const roleVariable = "BATTLESYNC_TEST_ROLE"

// Namespace is a machine with a network of its own, which leads nowhere but to the test's other namespaces.
type Namespace struct {
	t    *testing.T
	name string
}

// NewNamespace makes one that has only loopback, and removes it after the test.
// Where that cannot be done the test is skipped, except in CI.
func NewNamespace(t *testing.T) *Namespace {
	t.Helper()
	n := &Namespace{t, "battlesync-test-" + rand.Text()[:8]}
	if output, err := exec.Command("ip", "netns", "add", n.name).CombinedOutput(); err != nil {
		Missing(t, "network namespaces need Linux, root and the ip command of iproute2: %v %s", err, output)
	}
	t.Cleanup(func() { Must(t, exec.Command("ip", "netns", "delete", n.name).Run()) })
	n.IP("link set lo up")
	return n
}

// Missing skips a test that lacks a tool, except in CI.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Run runs a command in the namespace, with some input.
func (n *Namespace) Run(input, program string, args ...string) string {
	n.t.Helper()
	command := n.Enter(exec.Command(program, args...))
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	if err != nil {
		n.t.Fatalf("%s: %v: %s", command, err, output)
	}
	return string(output)
}

// IP runs an ip command on the namespace.
func (n *Namespace) IP(command string) string {
	n.t.Helper()
	output, err := exec.Command("ip", append([]string{"-n", n.name}, strings.Fields(command)...)...).CombinedOutput()
	if err != nil {
		n.t.Fatalf("ip %s: %v: %s", command, err, output)
	}
	return string(output)
}

// Connect lays a cable, which has the same name at both ends. The addresses have prefix lengths.
func (n *Namespace) Connect(link, address string, other *Namespace, otherAddress string) {
	n.t.Helper()
	n.IP("link add " + link + " type veth peer name " + link + " netns " + other.name)
	ends := map[*Namespace]string{n: address, other: otherAddress}
	for end, address := range ends {
		end.IP("address add " + address + " dev " + link)
		end.IP("link set " + link + " up")
	}
	for end := range ends {
		for !strings.Contains(end.IP("link show "+link), "state UP") {
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// Enter changes a command so that it runs in the namespace.
func (n *Namespace) Enter(command *exec.Cmd) *exec.Cmd {
	ip, err := exec.LookPath("ip")
	Must(n.t, err)
	command.Path, command.Args = ip, append([]string{"ip", "netns", "exec", n.name, command.Path}, command.Args[1:]...)
	return command
}

// Role is empty, unless this process is a test's second run, inside a namespace.
func Role() string { return os.Getenv(roleVariable) }

func (n *Namespace) again(ctx context.Context, role string) *exec.Cmd {
	test, _, _ := strings.Cut(n.t.Name(), "/")
	command := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+test+"$", "-test.timeout=5m")
	command.Env = append(os.Environ(), roleVariable+"="+role)
	return n.Enter(command)
}

// Play runs the calling test again inside the namespace, with a Role, and fails if that does.
func (n *Namespace) Play(role string) {
	if output, err := n.again(n.t.Context(), role).CombinedOutput(); err != nil {
		n.t.Errorf("as %s: %v\n%s", role, err, output)
	}
}

// Host is Play in the background. It returns when the role calls StandBy.
func (n *Namespace) Host(role string) {
	n.t.Helper()
	command := n.again(context.Background(), role)
	input, inErr := command.StdinPipe()
	pipe, outErr := command.StdoutPipe()
	Must(n.t, errors.Join(inErr, outErr, command.Start()))
	output := bufio.NewReader(pipe)
	first, _ := output.ReadString('\n') // a role that has failed says something else
	n.t.Cleanup(func() {
		_ = input.Close()
		rest, _ := io.ReadAll(output)
		if err := command.Wait(); err != nil {
			n.t.Errorf("as %s: %v\n%s%s", role, err, first, rest)
		}
	})
	if first != standingBy {
		n.t.Fatalf("%s did not start", role)
	}
}

const standingBy = "standing by\n"

// StandBy waits until the test that called Host has ended.
func StandBy(t *testing.T) {
	_, err := io.WriteString(os.Stdout, standingBy)
	Must(t, err)
	_, err = io.Copy(io.Discard, os.Stdin)
	Must(t, err)
}

// SetHosts gives the programs in the namespace a hosts file of their own, and no name server.
func (n *Namespace) SetHosts(lines string) {
	dir := "/etc/netns/" + n.name
	n.t.Cleanup(func() { Must(n.t, os.RemoveAll(dir)) })
	Must(n.t, errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(dir+"/hosts", []byte("127.0.0.1 localhost\n"+lines), 0o644), os.WriteFile(dir+"/resolv.conf", nil, 0o644)))
}
