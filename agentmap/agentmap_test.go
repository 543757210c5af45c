package agentmap

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/battlesync/battlesync/internal/testkit"
)

func TestUnequalArmies(t *testing.T) {
	var scene Issuer
	a, _ := scene.Enter(3)
	b, _ := scene.Enter(5)
	if got := a.Index(b.ID(1)); got != 4 {
		t.Errorf("B's second agent is %d to A, want 4", got)
	}
	if got := b.Index(a.ID(1)); got != 6 {
		t.Errorf("A's second agent is %d to B, want 6", got)
	}
}

// The model is what a game would keep: a list of its own agents, then all others as they came.
func TestAgreesWithAListPerViewer(t *testing.T) {
	type viewer struct {
		view View
		list []ID
	}
	testkit.Property(t, func(t *rapid.T) {
		var scene Issuer
		var viewers []*viewer
		var admitted []ID
		admit := func(count int) []ID {
			start := len(admitted)
			for range count {
				admitted = append(admitted, ID(len(admitted)))
			}
			for _, v := range viewers {
				v.list = append(v.list, admitted[start:]...)
			}
			return admitted[start:]
		}
		t.Repeat(map[string]func(*rapid.T){
			"enter": func(t *rapid.T) {
				count := rapid.IntRange(0, 9).Draw(t, "roster")
				view, _ := scene.Enter(count)
				earlier := slices.Clone(admitted)
				list := slices.Concat(admit(count), earlier)
				viewers = append(viewers, &viewer{view, list})
			},
			"wave": func(t *rapid.T) {
				count := rapid.IntRange(1, 9).Draw(t, "wave")
				if first, _ := scene.Wave(count); first != admit(count)[0] {
					t.Fatalf("wave starts at %d", first)
				}
			},
			"leave": func(t *rapid.T) {
				if len(viewers) == 0 {
					t.Skip()
				}
				i := rapid.IntRange(0, len(viewers)-1).Draw(t, "leaver")
				viewers = slices.Delete(viewers, i, i+1)
			},
			"": func(t *rapid.T) {
				for _, v := range viewers {
					for position, id := range v.list {
						if v.view.Index(id) != Index(position) || v.view.ID(Index(position)) != id {
							t.Fatalf("%+v disagrees with the list, which has agent %d at %d", v.view, id, position)
						}
					}
					if id := v.view.ID(Index(len(v.list))); id < scene.Issued() {
						t.Fatalf("an index past the list names agent %d", id)
					}
				}
			},
		})
	})
}

func TestIDsRunOutInsteadOfWrapping(t *testing.T) {
	scene := Issuer{next: Limit - 2}
	if _, ok := scene.Enter(3); ok {
		t.Error("issued IDs past the limit")
	}
	if first, ok := scene.Wave(2); !ok || first != Limit-2 {
		t.Errorf("the last two IDs: got %d, %v", first, ok)
	}
}
