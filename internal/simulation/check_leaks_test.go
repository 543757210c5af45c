package simulation

import (
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/server"
)

// transients are the types of which a server with no players must hold none.
var transients = []string{"netcode.Conn", "lobby.guest", "lobby.session", "lobby.Listing", "scene.Scene", "battle.Battle", "campaign.player", "modmsg.Inbox"}

// remains is what is left long after the last game has gone.
type remains struct {
	stats       server.Stats
	status      status
	census      map[string]int
	openSockets int
	// These are stacks, of goroutines beyond an idle server's and of those that outlast it.
	goroutines, goroutinesAtEnd string
}

func checkLeaks(h *history, fail failFunc) {
	r := &h.remains
	if s := r.stats; s.Players+s.Scenes+s.TickingScenes+len(r.status.Players)+len(r.status.Scenes)+len(r.status.Encounters) != 0 {
		fail("the server counts %d players, %d scenes and %d that tick, and lists %+v", s.Players, s.Scenes, s.TickingScenes, r.status)
	}
	for _, name := range transients {
		if r.census[name] > 0 {
			fail("the server still holds %d of %s", r.census[name], name)
		}
	}
	if r.openSockets > 0 {
		fail("%d clients left their sockets open", r.openSockets)
	}
	if r.goroutines != "" {
		fail("there are more goroutines than before the first player came:\n%s", r.goroutines)
	}
	if r.goroutinesAtEnd != "" {
		fail("goroutines outlast the server:\n%s", r.goroutinesAtEnd)
	}
}

// noteRemains stops the server.
func (w *world) noteRemains(idle []string) {
	// A seat may be kept for 30 s, then for the grace period, and its session for another.
	time.Sleep(40*time.Second + 2*w.script.config.Grace)
	r := &w.remains
	r.status, r.stats = w.host.status(), w.host.server.Stats()
	synctest.Wait()
	r.census = takeCensus(w.host.server)
	for _, p := range w.paths {
		if !p.closed.Load() {
			r.openSockets++
		}
	}
	if now := goroutinesInBubble(); len(now) > len(idle) {
		r.goroutines = strings.Join(now, "\n\n")
	}
	w.host.stop()
	time.Sleep(time.Minute)
	synctest.Wait()
	r.goroutinesAtEnd = strings.Join(goroutinesInBubble(), "\n\n")
}

var bubbleName = regexp.MustCompile(`synctest bubble \d+\b`)

// goroutinesInBubble returns the stacks of this seed's goroutines, without the caller and those that wait for it.
func goroutinesInBubble() (stacks []string) {
	buffer := make([]byte, 1<<18)
	everyone := strings.Split(string(buffer[:runtime.Stack(buffer, true)]), "\n\n")
	ours := bubbleName.FindString(everyone[0])
	for _, stack := range everyone[1:] {
		if bubbleName.FindString(stack) == ours && !strings.Contains(stack, "synctest.Run(") && !strings.Contains(stack, "testingSynctestTest(") {
			stacks = append(stacks, stack)
		}
	}
	return stacks
}

// takeCensus counts, by type, what can be reached from the server through the project's own
// types. It cannot look into closures and channels. Every other goroutine must be at rest.
func takeCensus(s *server.Server) map[string]int {
	if underRaceDetector { // it takes no lock, so the server's next write would count as a race
		return nil
	}
	type object struct {
		address uintptr
		kind    reflect.Type
	}
	census, seen := map[string]int{}, map[object]bool{}
	var visit func(reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			if o := (object{v.Pointer(), v.Type()}); !v.IsNil() && !seen[o] {
				seen[o] = true
				census[v.Type().Elem().String()]++
				visit(v.Elem())
			}
		case reflect.Interface:
			visit(v.Elem())
		case reflect.Struct:
			if from := v.Type().PkgPath(); from == "" || strings.Contains(from, "battlesync") && !strings.HasSuffix(from, "netsim") {
				for i := range v.NumField() {
					visit(v.Field(i))
				}
			}
		case reflect.Slice, reflect.Array:
			for i := 0; v.Type().Elem().Kind() > reflect.Complex128 && i < v.Len(); i++ {
				visit(v.Index(i))
			}
		case reflect.Map:
			for key, value := range v.Seq2() {
				visit(key)
				visit(value)
			}
		}
	}
	visit(reflect.ValueOf(s))
	return census
}
