package api

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

func (a *api) metricsHandler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), a.Stats.TickSeconds, statsCollector{a})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

type statsCollector struct{ *api }

// Describe says nothing, which leaves the collector unchecked: its reasons come as they occur.
func (statsCollector) Describe(chan<- *prometheus.Desc) {}

func (c statsCollector) Collect(metrics chan<- prometheus.Metric) {
	put := func(kind prometheus.ValueType, name, help string, value uint64) {
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc("battlesync_"+name, help, nil, nil), kind, float64(value))
	}
	byReason := func(name, help string, counts map[string]uint64) {
		desc := prometheus.NewDesc("battlesync_"+name, help, []string{"reason"}, nil)
		for reason, count := range counts {
			metrics <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(count), reason)
		}
	}
	counts := c.Stats.Counts()
	sentBytes, receivedBytes := c.Stats.Endpoint.Bytes()
	put(prometheus.GaugeValue, "players", "Players, those in their grace period included.", uint64(counts.Players))
	put(prometheus.GaugeValue, "scenes", "Battles and places.", uint64(counts.Scenes))
	put(prometheus.GaugeValue, "ticking_scenes", "Scenes with two members or more.", uint64(counts.TickingScenes))
	put(prometheus.GaugeValue, "agents", "Living agents.", uint64(counts.Agents))
	put(prometheus.GaugeValue, "found_upload_kbps", "What the line to the players was found to carry, or 0 while it has room.", uint64(c.Stats.Endpoint.FoundUploadKbps()))
	unsaved := c.Storage.Writer.Unsaved()
	put(prometheus.GaugeValue, "unsaved_results", "Results that the disk has failed to take.", uint64(unsaved.Results))
	put(prometheus.GaugeValue, "unsaved_records", "Campaign records that the disk has failed to take.", uint64(unsaved.Records))
	put(prometheus.CounterValue, "sent_bytes_total", "Bytes sent, with IP and UDP headers.", sentBytes)
	put(prometheus.CounterValue, "received_bytes_total", "Bytes received, with IP and UDP headers.", receivedBytes)
	put(prometheus.CounterValue, "results_total", "Battles that have ended with a result.", counts.Results)
	byReason("refusals_total", "Broken rules and refused connections.", counts.Refusals)
	byReason("drops_total", "Discarded datagrams and messages.", counts.Drops)
}
