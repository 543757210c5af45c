//go:build linux

package stress

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"
)

var soakTime = flag.Duration("soak", 20*time.Minute, "how long BenchmarkSoak lasts")

// BenchmarkSoak has one server record battles with churn and cheats, and campaigns, in turn, with a map open. It takes its measure between rounds.
func BenchmarkSoak(b *testing.B) {
	const warmUpRounds = 3
	s := startServer(b, "--record", "--record-quota-mb=20", "--pprof")
	type measure struct{ heapMB, residentMB, goroutines, files float64 }
	var rounds []measure
	for start := time.Now(); time.Since(start) < *soakTime; {
		seed := fmt.Sprint("--seed=", len(rounds)+1)
		looking, stopLooking := context.WithCancel(b.Context())
		go s.look(looking)
		s.bench(seed, "--churn", "--cheaters=1", "--agents=800", "--duration=40s")
		stopLooking()
		s.bench(seed, "--scenario=campaign", "--battles=3", "--duration=10s")
		time.Sleep(4 * time.Second) // for the goodbyes
		s.get("/debug/pprof/heap?gc=1")
		s.get("/debug/pprof/heap?gc=1") // the second empties the pools
		http.DefaultClient.CloseIdleConnections()
		time.Sleep(100 * time.Millisecond)
		m := s.metrics()
		rounds = append(rounds, measure{m["go_memstats_heap_alloc_bytes"] / 1e6, m["process_resident_memory_bytes"] / 1e6, m["go_goroutines"], m["process_open_fds"]})
		fmt.Printf("%4.0f s: %.1f, after %.0f results, with %.0f players\n", time.Since(start).Seconds(), rounds[len(rounds)-1], m["battlesync_results_total"], m["battlesync_players"])
	}
	first, last := rounds[min(warmUpRounds, len(rounds)-1)], rounds[len(rounds)-1]
	if last.heapMB > first.heapMB+1 || last.goroutines > first.goroutines+1 || last.files > first.files+1 {
		b.Errorf("%+v has grown to %+v", first, last)
	}
	for unit, value := range map[string]float64{"ns/op": 0, "heap-MB": last.heapMB, "resident-MB": last.residentMB, "goroutines": last.goroutines, "files": last.files} {
		b.ReportMetric(value, unit)
	}
}

// look watches the newest battle until either ends.
func (s *server) look(ctx context.Context) {
	time.Sleep(5 * time.Second)
	var status struct{ Scenes []struct{ ID int } }
	if json.Unmarshal(s.get("/api/status"), &status) != nil || len(status.Scenes) == 0 {
		return
	}
	request, _ := http.NewRequestWithContext(ctx, "GET", fmt.Sprintf("http://%s/api/battles/%d/stream", s.HTTP, status.Scenes[len(status.Scenes)-1].ID), nil)
	if response, err := http.DefaultClient.Do(request); err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	}
}
