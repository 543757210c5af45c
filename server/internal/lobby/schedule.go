package lobby

import (
	"container/heap"
	"time"
)

// schedule is a heap of guests by when each is next due, so that idle ones cost nothing in between.
type schedule []*guest

func (s schedule) Len() int           { return len(s) }
func (s schedule) Less(i, j int) bool { return s[i].due < s[j].due }

func (s schedule) Swap(i, j int) {
	s[i], s[j] = s[j], s[i]
	s[i].position, s[j].position = i, j
}

func (s *schedule) Push(value any) {
	g := value.(*guest)
	g.position = len(*s)
	*s = append(*s, g)
}

func (s *schedule) Pop() any {
	last := len(*s) - 1
	g := (*s)[last]
	(*s)[last], *s, g.position = nil, (*s)[:last], -1
	return g
}

// move sets when a guest is due, unless it is gone.
func (s *schedule) move(g *guest, due time.Duration) {
	if g.position >= 0 {
		g.due = due
		heap.Fix(s, g.position)
	}
}
