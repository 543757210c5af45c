//go:build unix

package clustertest

import (
	"fmt"
	"testing"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
)

func TestObjectsHealthReachesTheLobbysStore(t *testing.T) {
	c := start(t, 1)
	a, b := c.duel()
	testkit.Must(t, a.battle.PutObject(client.Object{ID: 9, MaxHealth: 1000, Health: 400}))
	seen[client.ObjectChanged](a, nil)
	win(a, b)
	c.expectResults(won)
	testkit.Must(t, store.Read(c.dir, func(r store.Result) error {
		expect(t, "the objects", fmt.Sprint(r.Objects), "[{9 400 1000}]")
		return nil
	}))
}
