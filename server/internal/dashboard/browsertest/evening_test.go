package browsertest

import (
	"bufio"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/settings"
	"github.com/battlesync/battlesync/netcode/wire"
)

// runProgram serves with the real command, which alone has a settings file and can restart. It returns the dashboard's link.
func runProgram(t *testing.T, dataDir string, flags ...string) (link string) {
	program := filepath.Join(t.TempDir(), "battlesync.exe")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, "github.com/battlesync/battlesync/cmd/battlesync").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0") // for a port that stays the same over a restart
	must(t, err)
	must(t, listener.Close())
	cmd := exec.Command(program, append([]string{"serve", "--data", dataDir, "--listen", "127.0.0.1:0", "--http", listener.Addr().String(), "--discovery", "off", "--stop-with-stdin"}, flags...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), settings.IsVariable)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	must(t, errors.Join(inErr, outErr, cmd.Start()))
	t.Cleanup(func() { must(t, errors.Join(stdin.Close(), cmd.Wait())) })
	for lines := bufio.NewScanner(stdout); link == "" && lines.Scan(); {
		link = regexp.MustCompile(`http://\S+`).FindString(lines.Text())
	}
	return link
}

func TestAHostInvitesSetsAPasswordAndChangesSettings(t *testing.T) {
	chromium, dataDir := findChromium(t), t.TempDir()
	file := filepath.Join(dataDir, "battlesync.toml")
	must(t, os.WriteFile(file, []byte("# Friday\nmax-players = 8 # friends only\n"), 0o600))
	link := runProgram(t, dataDir, "--tick-rate", "20")
	b := newTab(t, chromium)
	b.failedRequestsAreMeant = true
	const joinString = `document.querySelector('[aria-label="The join string"]').value`

	b.do(chromedp.Navigate(link))
	b.click(".join a", "Who can join?")
	b.see(".prose", "Only this machine can reach the server")
	oldJoin := eval[string](b, joinString)
	b.click("button", "Renew the key")
	b.confirm("Renew")
	b.await(joinString+` !== %s`, oldJoin)
	b.click("[role=switch]", "") // a server on loopback asks no router
	b.confirm("Open")
	b.see("[aria-label=Internet]:has([aria-checked=true])", "No router is asked")
	player, err := client.Dial(t.Context(), eval[string](b, joinString), client.Options{Name: "Ira", Timeout: patience})
	must(t, err)
	defer player.Close()

	b.click("button", "Change")
	b.click("dialog label", "Whoever has the password")
	b.click("dialog [name=password]", "")
	b.press("three horses" + kb.Enter)
	b.see(`[aria-label="Who can join"]`, "Whoever has the password")
	_, err = client.Dial(t.Context(), eval[string](b, joinString), client.Options{Timeout: patience})
	wantRefusal(t, err, wire.ReasonWrongPassword, "password")

	b.visit("settings")
	b.see(".setting:has(#setting-tick-rate:disabled)", "Fixed by the flag --tick-rate")
	b.await(`((field) => field.value === '' && field.placeholder === 'Set, and hidden')(document.querySelector('#setting-password'))`)
	b.enter("#setting-max-players", "1")
	b.click(".save-bar button", "Save")
	b.see(".save-bar .problem", "must be from 2")
	b.see("#setting-max-players[aria-invalid=true]", "")
	b.enter("#setting-max-players", "12")
	b.click(".save-bar button", "Save")
	b.click(".save-bar button", "Restart now")
	b.confirm("Restart")
	next[client.Reconnected](t, player)
	b.seeNo(".save-bar", "")
	b.click("button", "Back up now")
	b.see("[aria-label=Backups] tbody tr", "Manual")
	b.visit("")
	b.see(".figure", "of 12 at most")
	if text, _ := os.ReadFile(file); !strings.HasPrefix(string(text), "# Friday\nmax-players = 12 # friends only\n") {
		t.Errorf("the file has %q", text)
	}
}

func TestNamesakesAreToldApartAndOneWhoHasLeftIsBannedFromItsRefusal(t *testing.T) {
	h, b := start(t)
	d := h.startDuel(cast{attacker: "Sam", defender: "Sam", location: "Sargot", troop: "recruit"})
	cheat := "Sam#" + string(d.owner.PlayerID()[:4])
	h.open(b, "")
	b.see(".side.attackers .party", cheat)
	b.see(".side.defenders .party .tag", "#")
	d.strike(100)
	d.leap()
	b.see(".latest li", cheat)
	b.see(".side.defenders h3 b", "1")
	d.owner.Close()

	b.visit("refusals")
	b.see(`[aria-label="By player"] tbody tr`, "too_fast")
	b.click(`[aria-label="Latest refusals"] tbody button`, "Ban")
	b.see("dialog h2", cheat)
	b.see("dialog", "Anybody can make a new ID")
	b.confirm("Ban")
	b.click(`[aria-label="Latest refusals"] tbody a`, cheat)
	b.see(".summary header", "LeftBanned")
	b.see(".tally li", "too_fast")
	b.see("[aria-label=Battles] tbody tr", cheat)

	b.click(`[aria-label="Latest refusals"] tbody tr:last-child a`, "Replay")
	b.see(".details", "Refusedtoo_fast")
	b.see(".details", cheat)
	b.awaitBlot("the refusal on the paused map", refusalRGB, anywhere)
	b.click(".viewer a", "Result")
	b.see("[aria-label=Parties] tbody tr", cheat)
	b.see("[aria-label=Heroes] tbody tr", "by recruit of "+cheat)
	b.see("[aria-label=Heroes] tbody tr", "Melee 1")
}

func TestLagAndWhoHoldsUpLoadingAreShown(t *testing.T) {
	h, b := start(t)
	d := h.meet(plainCast)
	must(t, d.attacker.Enter(army("recruit", -2)))
	h.open(b, "")
	b.seeNo(".hold-up", "Ira")
	b.see(".hold-up", "Bran")
	b.visit("battles")
	b.see("[data-label=Phase]", "Waiting forBran")

	must(t, errors.Join(d.attacker.Ready(), d.defender.Enter(army("recruit", 2)), d.defender.Ready()))
	d.begin()
	b.visit("")
	d.mu.Lock() // which stops both games
	defer d.mu.Unlock()
	b.see(".findings li", "Slow gameBranThis player's game has stood still")
	b.seeNo(".hold-up", "Bran")
}

func TestAFriendWatchesByALinkUntilItIsRevoked(t *testing.T) {
	h, b := start(t)
	b.failedRequestsAreMeant = true
	d := h.startDuel(plainCast)
	h.open(b, "replays/"+d.key+"?t=0.50&agent=0")
	b.see(".details", "a hero")
	b.click(".viewer button", "Share")
	b.see("dialog", "works only on this machine")
	link := strings.Replace(eval[string](b, `document.querySelector('dialog input').value`), "127.0.0.1", lanHost, 1)

	b.do(chromedp.Navigate(link))
	b.see("#server", "watching only")
	b.see(".details", "a hero")
	b.await(`Math.abs(document.querySelector(%s).valueAsNumber - 0.5) < 0.11`, position)
	for route, shows := range map[string]string{"": "Ira", "battles": "Watch", "replays": "Play", "players": "no such page", "settings": "no such page"} {
		b.visit(route)
		b.see("main", shows)
		b.await(`!document.querySelector('#join, .button.danger, #mode:not([hidden])') && !/127\.0\.0\.1|Export|Keep/.test(document.body.innerText)`)
	}

	h.open(b, "invite")
	b.click("button", "Revoke")
	b.confirm("Revoke")
	b.do(chromedp.Navigate(link))
	b.see(".empty", "no longer works")
}
