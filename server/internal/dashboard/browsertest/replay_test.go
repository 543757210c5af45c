package browsertest

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
)

const (
	position = "[aria-label=Position]"
	speed    = "[aria-label=Speed]"
)

// watchReplay records a battle of over four seconds in which the defender's hero falls after three, and plays it to its end.
func watchReplay(h *host, b *tab) {
	h.t.Helper()
	d := h.startDuel(plainCast)
	h.open(b, "")
	awaitSeconds := func(s int) {
		b.await(`document.querySelector('.progress time')?.textContent.split(':').reduce((m, s) => 60 * m + Number(s)) >= %s`, s)
	}
	awaitSeconds(3)
	d.strike(100)
	b.see(".side.defenders h3 b", "1")
	awaitSeconds(4)
	b.click(".viewer button", "End battle")
	b.confirm("End battle")
	d.result()

	b.visit("results/" + d.key)
	b.click("a", "Watch the replay")
	b.see(".outcome", "No winner")
	b.see(`[aria-label="Play again"]`, "")
}

// recordStreams returns the queries of the streams so far. Each waits at the gate, if that is locked.
func recordStreams(h *host, gate *sync.RWMutex) func() []string {
	var mu sync.Mutex
	var queries []string
	h.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/stream") {
			mu.Lock()
			queries = append(queries, r.URL.RawQuery)
			mu.Unlock()
			gate.RLock()
			defer gate.RUnlock()
		}
		next.ServeHTTP(w, r)
	})
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(queries)
	}
}

func TestReplay(t *testing.T) {
	h, b := start(t)
	watchReplay(h, b)
	b.see(".side.defenders h3 b", "1")
	var gate sync.RWMutex
	queries := recordStreams(h, &gate)

	// Seeks that come while one is under way wait, and only the last of them counts.
	func() {
		gate.Lock()
		defer gate.Unlock()
		for _, seconds := range []string{"3", "2", "1"} {
			b.enter(position, seconds)
		}
		b.see(".map-notice", "Seeking")
	}()
	b.see(".progress time", "0:01")
	b.seeNo(".map-notice", "Seeking")
	b.seeNo(".side.defenders h3 b", "1")
	b.seeNo(".outcome", "No winner")
	if got, want := queries(), []string{"from_s=3.00&speed=0", "from_s=1.00&speed=0"}; !slices.Equal(got, want) {
		t.Fatalf("three seeks in a pause asked for %q, want %q", got, want)
	}

	// The page itself pauses, since the test may be too late for so short a replay.
	b.enter(speed, "0.25")
	eval[bool](b, `new Promise((paused) => {
		const toggle = document.querySelector('.transport button');
		toggle.click();
		const check = () => {
			if (document.querySelector(%s).valueAsNumber < 1.3) return requestAnimationFrame(check);
			toggle.click();
			paused(true);
		};
		check();
	})`, position)
	b.see("[aria-label=Play]", "")
	b.until("the pause to close the stream", func() bool { return h.openStreams.Load() == 0 })
	b.seeNo(".outcome", "No winner")
	if got := queries()[2:]; len(got) != 1 || !strings.HasPrefix(got[0], "from_s=1.0") || !strings.HasSuffix(got[0], "speed=0.25") {
		t.Fatalf("playing slowly from 1 s asked for %q", got)
	}

	eval[bool](b, `(() => {
		document.querySelector('.transport button').click();
		return Object.assign(document.querySelector(%s), {value: '16'}).dispatchEvent(new Event('change'));
	})()`, speed)
	b.see(".outcome", "No winner")
	b.see(".side.defenders h3 b", "1")
	if got := queries()[3:]; len(got) != 2 || !strings.HasSuffix(got[1], "speed=16") || strings.HasPrefix(got[1], "from_s=0") {
		t.Errorf("going on, and then faster, asked for %q", got)
	}
}

func TestUnknownLinks(t *testing.T) {
	h, b := start(t)
	b.failedRequestsAreMeant = true
	h.open(b, "")
	for route, text := range map[string]string{
		"replays/NONE": "no such replay", "results/NONE": "no such result", "battles/9": "over, or never was", "a/../b": "no such page",
	} {
		b.visit(route)
		b.see(".empty", text)
	}
}

func TestAReplaysEventsLeadToTheirMoments(t *testing.T) {
	h, b := start(t)
	b.usePhone()
	watchReplay(h, b)
	b.await(`document.querySelector('.timeline .heroes') && document.querySelector(%s).clientWidth > 280`, position)
	b.click("[aria-label=Events] tbody button", "Show")
	b.see(".details", "Health100 of 100")
	b.await(`document.querySelector('.details').getBoundingClientRect().top >= document.querySelector('canvas').getBoundingClientRect().bottom`)
	b.await(`getComputedStyle(document.querySelector('canvas')).touchAction === 'pan-y'`)
	b.await(`/t=[1-9].*agent=\d/.test(location.hash)`)

	shown := eval[string](b, `document.querySelector('.transport time').textContent`)
	b.do(chromedp.Reload())
	b.see(".details", "PartyBran")
	b.see(".transport time", shown)
	b.enter(speed, "0.25")
	b.press(" ")
	b.see("[aria-label=Pause]", "")
	b.press(" ")
	b.see("[aria-label=Play]", "")
}

func TestAReplayIsKeptDownloadedAndDeleted(t *testing.T) {
	h, b := start(t)
	watchReplay(h, b)
	b.visit("replays")
	b.see("[aria-label=Space]", "The first to go is Sargot")
	b.click("tbody button", "Keep")
	b.see("tbody button[aria-pressed=true]", "Kept")
	b.seeNo("[aria-label=Space]", "The first to go")

	files, err := filepath.Glob(filepath.Join(h.dataDir, "replays", "kept-*"))
	must(t, errors.Join(err, os.Rename(files[0], filepath.Join(h.dataDir, "replays", "Zoë best fight.bsreplay"))))
	b.catchDownloads()
	b.click(`[aria-label="Download the replay"]`, "")
	b.await(`downloads[0]?.name === 'Zoë best fight.bsreplay'`)
	b.click(`[aria-label="Delete the replay"]`, "")
	b.confirm("Delete")
	b.see(".note", "No battle has been recorded")
}
