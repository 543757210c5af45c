package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/battlesync/battlesync/internal/testkit"
)

const (
	patience = time.Minute
	// lanHost is loopback by another name, which is neither local to the server nor a secure context to the browser.
	lanHost = "lan.test"
)

func TestMain(m *testing.M) {
	testkit.Overlap(3)
	os.Exit(m.Run())
}

// findChromium also has the test run beside the others.
func findChromium(t *testing.T) string {
	t.Helper()
	t.Parallel()
	if testing.Short() {
		t.Skip("a browser is too slow for -short")
	}
	for _, name := range []string{"chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatal("chromium is not on PATH, and CI must run the browser tests")
	}
	t.Skip("chromium is not on PATH")
	return ""
}

// tab is a browser of a test's own. Any error or warning on its console fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu         sync.Mutex
	complaints []chromedp.ConsoleMessage
	// failedRequestsAreMeant excuses the browser's own reports of requests that fail.
	failedRequestsAreMeant bool
}

func newTab(t *testing.T, chromium string) *tab {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(chromium),
		chromedp.StartTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP "+lanHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	b := &tab{t: t, ctx: ctx}
	t.Cleanup(func() {
		b.checkConsole()
		closeTab()
		stop()
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting %s: %v", chromium, err)
	}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || message.Type == "error" || message.Type == "warning" {
				b.mu.Lock()
				b.complaints = append(b.complaints, message)
				b.mu.Unlock()
			}
		}
	}()
	b.do(chromedp.EmulateViewport(1280, 860))
	return b
}

func (b *tab) checkConsole() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, message := range b.complaints {
		if message.Source != "network" || !b.failedRequestsAreMeant {
			b.t.Errorf("on the console: %s (%s)", message, message.URL)
		}
	}
}

func (b *tab) complaintsAbout(text string) (n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, message := range b.complaints {
		if strings.Contains(message.Text, text) {
			n++
		}
	}
	return n
}

func (b *tab) forgetComplaints() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.complaints = nil
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, chromedp.Steps(actions...))
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// eval formats a script, in which each argument stands as JSON, and awaits its value.
func eval[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](script(format, args), chromedp.EvalAwaitPromise))
}

func script(format string, args []any) string {
	literals := make([]any, len(args))
	for i, arg := range args {
		literals[i], _ = json.Marshal(arg) // strings, numbers and plain structs
	}
	return fmt.Sprintf(format, literals...)
}

func holdsSoon(condition func() bool) bool {
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (b *tab) until(what string, condition func() bool) {
	b.t.Helper()
	if !holdsSoon(condition) {
		b.t.Fatalf("waited in vain for %s. The page says:\n%s", what, eval[string](b, `document.body.innerText`))
	}
}

// await waits for an expression to be truthy.
func (b *tab) await(format string, args ...any) {
	b.t.Helper()
	b.until(script(format, args), func() bool { return eval[bool](b, "Boolean("+format+")", args...) })
}

// matching is an expression for the first visible element of a selector that has a text in it.
const matching = `[...document.querySelectorAll(%s)].find((e) => e.checkVisibility() && e.textContent.includes(%s))`

func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.await(matching, selector, text)
}

func (b *tab) seeNo(selector, text string) {
	b.t.Helper()
	b.await("!"+matching, selector, text)
}

type point struct{ X, Y float64 }

// click uses the mouse, so it fails to hit an element that is covered.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	at := b.locate(selector, text)
	b.do(chromedp.MouseClickXY(at.X, at.Y))
}

func (b *tab) pointAt(at point) {
	b.t.Helper()
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X+0.1, at.Y+0.1))
}

// locate scrolls an element into view, and returns its middle.
func (b *tab) locate(selector, text string) point {
	b.t.Helper()
	var at *point
	b.until(fmt.Sprintf("%s %q to click", selector, text), func() bool {
		at = eval[*point](b, `((e) => {
			e?.scrollIntoView({block: 'nearest'});
			const box = e?.getBoundingClientRect();
			return box ? {X: box.x + box.width / 2, Y: box.y + box.height / 2} : null;
		})(`+matching+`)`, selector, text)
		return at != nil
	})
	return *at
}

// A headless tab is never hidden by itself.
const setHidden = `Object.defineProperty(document, 'hidden', { value: %s, configurable: true }); document.dispatchEvent(new Event('visibilitychange'));`

// catchDownloads puts each file that the page saves into window.downloads instead.
func (b *tab) catchDownloads() {
	b.t.Helper()
	eval[chromedp.Void](b, `{
		const blobs = new Map();
		window.downloads = [];
		URL.createObjectURL = (blob) => { blobs.set('blob:' + blobs.size, blob); return 'blob:' + (blobs.size - 1); };
		HTMLAnchorElement.prototype.click = async function () { downloads.push({ name: this.download, text: await blobs.get(this.href).text() }); };
	}`)
}

// awaitAcrossLoad is await for a page that may be replaced meanwhile.
func (b *tab) awaitAcrossLoad(format string, args ...any) {
	b.t.Helper()
	b.until(script(format, args), func() bool {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script("Boolean("+format+")", args)))
		return err == nil && holds
	})
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) confirm(verb string) {
	b.t.Helper()
	b.click("dialog footer button", verb)
	b.seeNo("dialog", "")
	b.pointAt(point{}) // or it would hold the rows that were behind the dialog
}

// enter sets a slider or a list, as dragging or choosing would.
func (b *tab) enter(selector, value string) {
	b.t.Helper()
	eval[chromedp.Void](b, `((e) => {
		e.value = %s;
		for (const name of ['input', 'change']) e.dispatchEvent(new Event(name));
	})(document.querySelector(%s))`, value, selector)
}

func (b *tab) visit(route string) {
	b.t.Helper()
	eval[chromedp.Void](b, `new Promise((arrived) => {
		addEventListener('hashchange', () => arrived());
		location.hash = %s;
	})`, "#/"+route)
}

func (b *tab) usePhone() {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateScale(2), chromedp.EmulateMobile, chromedp.EmulateTouch))
}
