package browsertest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/battlesync/battlesync/client"
)

const (
	markup = `<img src=x onerror="window.pwned=1"><b id=pwned>`
	// reversing is a Hebrew word, which would drag the figures beside it out of order if it were not isolated.
	reversing = "\u05e9\u05dc\u05d5\u05dd <script>window.pwned=1</script>"
)

var wide = strings.Repeat("W", 64)

// checkPage waits for the texts, and then checks that they are isolated, inert and within the window.
func (b *tab) checkPage(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.see("bdi", text)
	}
	problems := eval[[]string](b, `((texts) => {
		const problems = [], root = document.documentElement;
		if (window.pwned || document.querySelector('main img, dialog img, body script')) problems.push('text became markup');
		if (root.scrollWidth > root.clientWidth || innerWidth > root.clientWidth + 20) problems.push('it scrolls sideways');
		for (const e of document.querySelectorAll('main .button, dialog .button')) {
			if (e.getBoundingClientRect().right > root.clientWidth) problems.push('a button is pushed out: ' + e.textContent);
		}
		for (const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT); walker.nextNode();) {
			const { data, parentElement } = walker.currentNode;
			if (texts.some((text) => data.includes(text)) && parentElement.localName !== 'bdi') problems.push('not isolated: ' + data);
		}
		return problems;
	})(%s)`, []string{markup, reversing, wide})
	for _, problem := range problems {
		b.t.Errorf("at %s: %s", run(b, chromedp.Location()), problem)
	}
}

func TestPlayersTextStaysTextAndFits(t *testing.T) {
	for _, device := range []string{"laptop", "phone"} {
		t.Run(device, func(t *testing.T) {
			h, b := start(t)
			if device == "phone" {
				b.usePhone()
			}
			d := h.startDuel(cast{attacker: markup, defender: wide, location: wide, troop: markup, lobby: markup})
			must(t, d.owner.Configure(t.Context(), client.LobbySettings{Description: markup + strings.Repeat(wide, 5)}))
			traveller := h.dial(client.Options{Name: reversing})
			_, err := traveller.OpenEncounter(t.Context(), client.Meeting{Location: markup, Lords: []string{wide, markup, reversing}})
			must(t, err)

			h.open(b, "")
			b.click(".party", markup)
			b.see(".details h3 bdi", markup)
			d.leap()
			b.see(".latest bdi", markup)
			b.checkPage(markup, wide)
			for route, texts := range map[string][]string{
				"campaign":                              {markup + wide, reversing},
				"battles":                               {markup, wide},
				"refusals":                              {markup},
				fmt.Sprint("battles/", d.attacker.ID()): {markup, wide},
			} {
				b.visit(route)
				b.checkPage(texts...)
			}

			b.visit("players")
			b.checkPage(markup, wide, reversing)
			b.click("[aria-label=Players] tbody tr:last-child button", "Ban")
			b.see("dialog bdi", reversing)
			b.checkPage()
			b.press(markup)
			b.confirm("Ban")
			b.see("[aria-label=Bans] bdi", markup)
			b.checkPage()

			b.visit("battles")
			b.click("tbody button", "End")
			b.confirm("End battle")
			b.see("[aria-label=Results] bdi", markup)
			b.checkPage()
			for _, route := range []string{"results/" + d.key, "replays", "replays/" + d.key, "players/" + string(d.owner.PlayerID())} {
				b.visit(route)
				b.checkPage(markup, wide)
			}
		})
	}
}

func TestWatchingAPlace(t *testing.T) {
	h, b := start(t)
	visitor := h.dial(client.Options{Name: "Ira"})
	must(t, visitor.SetWorld(t.Context(), client.World{Places: []client.Place{{Location: "Sargot", Name: markup}}}))
	place, err := visitor.Visit(t.Context(), "Sargot", markup)
	must(t, err)
	must(t, place.Enter(army("villager", 0)))

	h.open(b, "campaign")
	b.checkPage(markup)
	b.click("[aria-label=Places] a", "Watch")
	b.see(".party", "Ira")
	b.checkPage(markup)
	b.seeNo("button", "End battle")
	must(t, place.Leave(t.Context()))
	b.see(".stage", "Everybody has left")
}

func TestOrdinaryNamesAndButtonsAreNotCutShort(t *testing.T) {
	h, b := start(t)
	d := h.startDuel(cast{attacker: "Caradoc (bot)", defender: "Mordred the Red", location: "Car Banseth", troop: "imperial_legionary"})
	h.open(b, "")
	b.until("a refusal", func() bool {
		d.leap() // the first may still count as deploying
		return eval[bool](b, "Boolean("+matching+")", ".latest li", "too_fast")
	})
	b.visit("battles")
	b.see("tbody tr", "Fighting")
	eval[chromedp.Void](b, `document.body.style.fontFamily = 'DejaVu Sans'`)
	b.click("tbody button", "End")
	b.confirm("End battle")
	for _, widthPx := range []int64{390, 1024, 1280} {
		b.do(chromedp.EmulateViewport(widthPx, 800))
		for _, route := range []string{"players", "battles", "replays", "refusals", "results/" + d.key} {
			b.visit(route)
			b.see("tbody tr", "Caradoc")
			cut := eval[[]string](b, `[...document.querySelectorAll('td, th, td bdi, nav a')].filter((e) =>
				e.checkVisibility() && e.scrollWidth > e.clientWidth + 1 && getComputedStyle(e).overflow !== 'visible').map((e) => e.textContent)`)
			if len(cut) > 0 {
				t.Errorf("at %d px, %s cuts short %q", widthPx, route, cut)
			}
			b.checkPage()
		}
	}
}
