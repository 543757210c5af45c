package browsertest

import (
	"math"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// The map's colours for men in full health, and for refusals.
var (
	attackerRGB = [3]int{0xff, 0xa5, 0x3d}
	defenderRGB = [3]int{0x55, 0xb4, 0xff}
	refusalRGB  = [3]int{0xff, 0x5f, 0xa8}
)

// blot is where a colour is on the canvas, in the window's CSS pixels.
type blot struct {
	North, South point
	WidthPx      float64
}

// findBlot returns nil if no pixel has nearly that colour.
func (b *tab) findBlot(rgb [3]int) *blot {
	b.t.Helper()
	return eval[*blot](b, `((rgb) => {
		const map = document.querySelector('canvas');
		if (!map) return null;
		const { width, height } = map, box = map.getBoundingClientRect(), scale = box.width / width;
		const copy = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
		copy.drawImage(map, 0, 0);
		const { data } = copy.getImageData(0, 0, width, height), found = [];
		for (let i = 0; i < width * height; i++) {
			if (Math.abs(data[4 * i] - rgb[0]) < 12 && Math.abs(data[4 * i + 1] - rgb[1]) < 12 && Math.abs(data[4 * i + 2] - rgb[2]) < 12) {
				found.push({ X: box.x + (i %% width) * scale, Y: box.y + Math.floor(i / width) * scale });
			}
		}
		const xs = found.map(({ X }) => X);
		return found.length ? { North: found[0], South: found.at(-1), WidthPx: Math.max(...xs) - Math.min(...xs) } : null;
	})(%s)`, rgb)
}

func (b *tab) awaitBlot(what string, rgb [3]int, wanted func(blot) bool) (found blot) {
	b.t.Helper()
	b.until(what, func() bool {
		seen := b.findBlot(rgb)
		if seen != nil {
			found = *seen
		}
		return seen != nil && wanted(found)
	})
	return found
}

func anywhere(blot) bool { return true }

func (f blot) heightPx() float64 { return f.South.Y - f.North.Y }

const fitIsOn = `[aria-label="Fit the battle"][aria-pressed=true]`

func TestFirstPageShowsABattleThatMoves(t *testing.T) {
	h, b := start(t)
	h.open(b, "")
	b.see(".empty", "No battle is being fought")
	b.await(`document.querySelector('#join').value === %s`, h.join)

	d := h.startDuel(plainCast)
	b.see(".viewer h2", "Sargot")
	b.see(".side.attackers .party", "Ira")
	b.see(".side.defenders h3 b", "2")
	b.awaitBlot("the attackers, west of the defenders and level with them", attackerRGB, func(f blot) bool {
		defenders := b.findBlot(defenderRGB)
		return defenders != nil && f.North.X < defenders.North.X && math.Abs(f.heightPx()-defenders.heightPx()) < 10
	})

	d.marchNorth(8)
	b.awaitBlot("the attacker's hero to march up the screen", attackerRGB, func(f blot) bool {
		defenders := b.findBlot(defenderRGB)
		return defenders != nil && defenders.North.Y-f.North.Y > defenders.heightPx()/2
	})
	b.see(".scale-bar", " m")
	b.await(`document.querySelectorAll('.chart polyline').length === 4`)
}

func TestPickingAnAgent(t *testing.T) {
	h, b := start(t)
	d := h.startDuel(plainCast)
	h.open(b, "")
	b.see(".side.defenders h3 b", "2")
	defenders := b.awaitBlot("the defenders, with the camera at rest", defenderRGB, func(f blot) bool {
		time.Sleep(500 * time.Millisecond)
		again := b.findBlot(defenderRGB)
		return again != nil && *again == f
	})

	b.do(chromedp.MouseClickXY(defenders.South.X, defenders.South.Y))
	b.see(".details h3", "lancer")
	b.see(".details", "Horse200 of 200")

	b.do(chromedp.MouseClickXY(defenders.North.X, defenders.North.Y))
	b.see(".details", "a hero")
	b.see(".details", "PartyBran")
	d.strike(30)
	b.see(".details", "Health70 of 100")

	b.click(".details button", "Follow")
	middle := eval[point](b, `((box) => ({X: box.x + box.width / 2, Y: box.y + box.height / 2}))(document.querySelector('canvas').getBoundingClientRect())`)
	b.awaitBlot("the hero in the middle", defenderRGB, func(f blot) bool { return math.Hypot(f.North.X-middle.X, f.North.Y-middle.Y) < 15 })

	d.strike(70)
	b.see(".details", "HealthWounded")
	b.see(".side.defenders h3 b", "1")

	b.click("canvas", "") // this picks the fallen hero, if the camera has him in the very middle
	b.press(kb.Escape)
	b.seeNo(".details", "")
	b.press("n")
	b.see(".details", "PartyIra")
	b.press(kb.Escape)
	b.seeNo(".details", "")
}

func TestPanAndZoom(t *testing.T) {
	h, b := start(t)
	h.startDuel(plainCast)
	h.open(b, "")
	fitted := b.awaitBlot("the attackers", attackerRGB, anywhere)
	from := fitted.North
	awaitFit := func() {
		t.Helper()
		b.see(fitIsOn, "")
		b.awaitBlot("the first view", attackerRGB, func(f blot) bool {
			return math.Hypot(f.North.X-from.X, f.North.Y-from.Y) < 4 && math.Abs(f.heightPx()-fitted.heightPx()) < 4
		})
	}
	awaitFit()

	b.do(chromedp.DragAndDropXY(from.X, from.Y, from.X+120, from.Y, 4))
	b.awaitBlot("the field to follow the mouse", attackerRGB, func(f blot) bool { return math.Abs(f.North.X-from.X-120) < 4 })
	b.seeNo(fitIsOn, "")
	b.seeNo(".details", "")
	b.press("f")
	awaitFit()

	// Chromium wants both deltas, and a zero would be left out.
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, from.X, from.Y, func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1, 200 }))
	b.awaitBlot("the wheel to zoom out about the pointer", attackerRGB, func(f blot) bool {
		return f.heightPx() < 0.8*fitted.heightPx() && math.Abs(f.North.Y-from.Y) < 4
	})
	b.click(`[aria-label="Fit the battle"]`, "")
	awaitFit()
}

func TestPinchAndTapOnAPhone(t *testing.T) {
	h, b := start(t)
	h.startDuel(plainCast)
	b.usePhone()
	h.open(b, "")
	before := b.awaitBlot("the attackers", attackerRGB, anywhere)
	b.await(`((map) => map.width === 2 * map.clientWidth)(document.querySelector('canvas'))`)

	touch := func(kind input.DispatchTouchEventType, offsetsPx ...float64) {
		t.Helper()
		fingers := []*input.TouchPoint{}
		for i, offsetPx := range offsetsPx {
			fingers = append(fingers, &input.TouchPoint{ID: new(float64(i)), X: before.North.X + offsetPx, Y: before.North.Y})
		}
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: fingers})
		must(t, err)
	}
	touch(input.DispatchTouchEventTypeTouchStart, -80, 80)
	touch(input.DispatchTouchEventTypeTouchMove, -40, 40)
	touch(input.DispatchTouchEventTypeTouchEnd)
	b.awaitBlot("the pinch to halve the scale", attackerRGB, func(f blot) bool { return math.Abs(f.heightPx()/before.heightPx()-0.5) < 0.1 })
	b.seeNo(".details", "")

	touch(input.DispatchTouchEventTypeTouchStart, 0)
	touch(input.DispatchTouchEventTypeTouchEnd)
	b.see(".details", "PartyIra")
}

func TestACorrectionIsDrawnAndListed(t *testing.T) {
	h, b := start(t)
	d := h.startDuel(plainCast)
	h.open(b, "")
	attackers := b.awaitBlot("the attackers", attackerRGB, anywhere)

	b.until("a line to where the hero claimed to be, far to the west", func() bool {
		d.leap() // again and again, since the line fades
		line := b.findBlot(refusalRGB)
		return line != nil && line.WidthPx > 200 && line.North.X < attackers.North.X+40
	})
	b.see(".latest li", "Iratoo_fast")
	b.visit("refusals")
	b.see(".tally li", "too_fast")
	b.see("tbody tr", " m, limit ")
}

// The streams of real clients cannot be made to show one exact moment, so this feeds the page's own modules.
func TestInterpolation(t *testing.T) {
	h, b := start(t)
	h.open(b, "players")
	got := eval[[]float64](b, `import('./js/map/field.js').then(({ Field }) => {
		const field = new Field();
		field.begin({ t: 1, spawned: [{ id: 3 }, { id: 5 }], moves: [3, 100, 0, 0, 350, 2, 0, 0, 0, 0] });
		field.apply({ t: 1.1, moves: [3, 40, 0, 0, -340, 2, 5000, 0, 0, 0] });
		field.interpolate(1.05);
		const [walker, jumper] = [3, 5].map((id) => field.agents.get(id).shown);
		return [walker.x, Math.cos(walker.yaw), jumper.x];
	})`)
	for i, want := range []struct {
		what  string
		value float64
	}{{"x halfway through a step", 1.2}, {"cosine halfway through a turn from 350° to 10°", 1}, {"x halfway through a jump", 50}} {
		if math.Abs(got[i]-want.value) > 1e-6 {
			t.Errorf("%s is %v, want %v", want.what, got[i], want.value)
		}
	}
}
