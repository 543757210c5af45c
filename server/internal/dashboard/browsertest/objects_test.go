package browsertest

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/battlesync/battlesync/client"
)

// The outlines of the two sides' objects.
var attackersObjectRGB, defendersObjectRGB = [3]int{0xb9, 0x8a, 0x55}, [3]int{0x5f, 0x8f, 0xb8}

func TestMapShowsObjectsTimeAndAStall(t *testing.T) {
	h, b := start(t)
	d := h.startDuel(plainCast)
	ship := client.Object{ID: 5, Position: client.Vec3{X: -14, Y: -4}, Yaw: math.Pi / 2, RadiusM: 10, Carries: true}
	gate := client.Object{ID: 9, Position: client.Vec3{X: 12}, Yaw: 0.4, RadiusM: 3, MaxHealth: 1000, Health: 400}
	ram := client.Object{ID: 2, Position: client.Vec3{X: 6, Y: -5}, Yaw: 0.8, RadiusM: 2}
	must(t, errors.Join(d.attacker.PutObject(ship), d.defender.PutObject(gate), d.defender.PutObject(ram)))
	h.open(b, "")
	hull := b.awaitBlot("a ship that points north, with the camera at rest", attackersObjectRGB, func(f blot) bool {
		time.Sleep(500 * time.Millisecond)
		again := b.findBlot(attackersObjectRGB)
		return again != nil && *again == f && f.heightPx() > 2*f.WidthPx && f.WidthPx > 50
	})
	b.awaitBlot("the defenders' objects, east of it", defendersObjectRGB, func(f blot) bool { return f.North.X > hull.North.X+hull.WidthPx })
	b.do(chromedp.MouseClickXY(hull.North.X, hull.North.Y+hull.heightPx()/2))
	b.see(".details h3", "Object 5")
	b.see(".details", "Simulated byIra")
	b.see(".details", "Yaw90°")

	must(t, d.defender.Work(hero, ram.ID))
	b.pickObject("Object 2")
	b.see(".details", "Worked byBran")
	b.pickObject("Object 9")
	b.see(".details", "Health400 of 1,000")

	for scale, label := range map[float64]string{0: "Time paused", 2.5: "Time ×2.5"} {
		must(t, errors.Join(d.attacker.SetTimeScale(scale), d.defender.SetTimeScale(scale)))
		b.see(".progress .badge", label)
	}
	must(t, d.defender.SetTimeScale(1))
	b.seeNo(".progress .badge", "Time")
	func() {
		d.mu.Lock() // which stops both games
		defer d.mu.Unlock()
		b.see(".side.defenders .party", "Stalled")
	}()
	b.seeNo(".party", "Stalled")

	must(t, d.defender.Retreat(0))
	d.result()
	b.visit("results/" + d.key)
	b.see("td", "400 of 1,000")
}

// pickObject steps through the map with the keyboard.
func (b *tab) pickObject(title string) {
	b.t.Helper()
	b.until(title+" to be picked", func() bool {
		b.press("n")
		return eval[bool](b, `new Promise((drawn) => requestAnimationFrame(() => drawn(document.querySelector('.details h3').textContent === %s)))`, title)
	})
}
