package console

import (
	"context"
	"sync"

	"github.com/battlesync/battlesync/client"
)

// files numbers the files that are on offer or on their way, since their names are other players' text.
type files struct {
	mu     sync.Mutex
	last   uint32
	offers map[uint32]client.FileOffer
	moving map[uint32]context.CancelFunc
}

func (f *files) nextNumber() uint32 {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.last++
	return f.last
}

func (f *files) offer(offer client.FileOffer) uint32 {
	number := f.nextNumber()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.offers[number] = offer
	return number
}

// withdraw returns 0 for an offer that has been answered.
func (f *files) withdraw(offer client.FileOffer) uint32 {
	f.mu.Lock()
	defer f.mu.Unlock()
	for number, open := range f.offers {
		if open == offer {
			delete(f.offers, number)
			return number
		}
	}
	return 0
}

func (f *files) start(number uint32, cancel context.CancelFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.moving[number] = cancel
}

// takeNumbered removes an entry from one of f's maps: with the number 0, the latest.
func takeNumbered[T any](f *files, entries map[uint32]T, number uint32) (_ uint32, entry T, found bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if number == 0 {
		for known := range entries {
			number = max(number, known)
		}
	}
	entry, found = entries[number]
	delete(entries, number)
	return number, entry, found
}

// fileProgress thins a transfer's progress to its start and each tenth, for each player.
type fileProgress struct {
	mu     sync.Mutex
	tenths map[client.ID]int64
}

func (p *fileProgress) isNews(player client.ID, bytes, ofBytes int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tenths == nil {
		p.tenths = map[client.ID]int64{}
	}
	before, begun := p.tenths[player]
	p.tenths[player] = 10 * bytes / max(ofBytes, 1)
	return !begun || p.tenths[player] != before
}
