package store

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
)

// shelf is a Keeper's surroundings: a store that takes its time and fails at first, and a log.
type shelf struct {
	saveTime, failingFor time.Duration
	attempts             []string
	log                  bytes.Buffer
}

// run closes the Keeper after the test, whereupon the shelf may be read.
func (s *shelf) run(t *testing.T, test func(k *Keeper)) {
	synctest.Test(t, func(*testing.T) {
		began := time.Now()
		k := NewKeeper(func(records []Record) error {
			at := time.Since(began)
			s.attempts = append(s.attempts, fmt.Sprintf("%v %s", at, records))
			time.Sleep(s.saveTime)
			if at < s.failingFor {
				return errDisk
			}
			return nil
		}, zerolog.New(zerolog.SyncWriter(&s.log)))
		defer k.Close()
		test(k)
	})
}

func (s *shelf) want(t *testing.T, attempts ...string) {
	t.Helper()
	if !slices.Equal(s.attempts, attempts) {
		t.Errorf("got %q\nwant %q", s.attempts, attempts)
	}
}

func TestAKeeperSavesAtOnceAndThenInBatches(t *testing.T) {
	s := shelf{saveTime: 10 * time.Millisecond}
	s.run(t, func(k *Keeper) {
		k.Keep(Record{"a", "1", []byte("first")})
		synctest.Wait()
		k.Keep(Record{"b", "1", []byte("replaced")})
		k.Keep(Record{"a", "1", []byte("second")})
		time.Sleep(100 * time.Millisecond)
		k.Keep(Record{"b", "1", nil})
		time.Sleep(900 * time.Millisecond)
		k.Keep(Record{"c", "1", []byte("after a rest")})
		time.Sleep(20 * time.Millisecond)
		k.Keep(Record{"c", "1", []byte("at closing")})
	})
	s.want(t, "0s [{a 1 first}]", "260ms [{a 1 second} {b 1 }]", "1s [{c 1 after a rest}]", "1.02s [{c 1 at closing}]")
	if s.log.Len() > 0 {
		t.Errorf("logged %s", &s.log)
	}
}

func TestARetryDoesNotBringBackAnOlderRecord(t *testing.T) {
	s := shelf{saveTime: time.Second, failingFor: 3 * time.Second}
	s.run(t, func(k *Keeper) {
		k.Keep(Record{"a", "1", []byte("old")})
		time.Sleep(time.Millisecond)
		k.Keep(Record{"a", "2", []byte("other")})
		time.Sleep(2500 * time.Millisecond)
		k.Keep(Record{"a", "1", []byte("new")})
		time.Sleep(time.Hour)
	})
	s.want(t, "0s [{a 1 old}]", "2s [{a 1 old} {a 2 other}]", "5s [{a 1 new} {a 2 other}]")
	if got := s.log.String(); strings.Count(got, "\n") != 2 || !strings.Contains(got, "saved after retrying") {
		t.Errorf("logged %s", got)
	}
}

func TestALongFailureIsQuietAndEndsInACount(t *testing.T) {
	s := shelf{failingFor: time.Hour}
	s.run(t, func(k *Keeper) {
		for i := range 600 {
			k.Keep(Record{"a", fmt.Sprint(i % 3), []byte("x")})
			time.Sleep(time.Second)
		}
		k.Close()
		k.Keep(Record{"late", "1", nil})
	})
	got := s.log.String()
	if len(s.attempts) > 30 || strings.Count(got, `"warn"`) > 10 {
		t.Errorf("%d attempts logged %s", len(s.attempts), got)
	}
	if !strings.Contains(got, `"level":"error","unsaved":3`) || !strings.Contains(got, `"level":"error","kind":"late"`) {
		t.Errorf("logged %s", got)
	}
}
