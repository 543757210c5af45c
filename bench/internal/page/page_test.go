package page

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

func TestChartsOfAwkwardDataAreWellFormed(t *testing.T) {
	const name = `</text><script>&"`
	line := func(points ...Point) *Chart {
		return Plot{Title: name, Logarithmic: true, Wide: true, Series: []Series{{name, points}}}.Chart()
	}
	for what, chart := range map[string]*Chart{
		"no points": line(), "zeros": line(Point{}), "one point": line(Point{1, 1}), "a wide range": line(Point{1, 1e-4}, Point{1e6, 1e4}),
		"no bars": Bars(name, nil), "an empty bar": Bars(name, []Bar{{Name: name}}), "one bin": Histogram(name, name, 1e-4, []float64{100}, 0, 7),
	} {
		var svg strings.Builder
		testkit.Must(t, chart.WriteSVG(&svg))
		var parsed struct {
			Texts []string `xml:"text"`
		}
		err := xml.Unmarshal([]byte(svg.String()), &parsed)
		if err != nil || parsed.Texts[0] != name || strings.Contains(svg.String(), "NaN") || strings.Contains(svg.String(), "Inf") {
			t.Errorf("%s: %v\n%s", what, err, &svg)
		}
	}
}

func TestAxesHoldTheirData(t *testing.T) {
	for value := 1e-4; value < 1e6; value *= 1.07 {
		linear, log := linearAxis(value, 0, 1).ticks, logAxis(value, 3*value, 0, 1).ticks
		if linear[len(linear)-1] < value*0.999999 || len(linear) > 7 || log[0] > value || log[len(log)-1] < 3*value {
			t.Fatalf("for %v the ticks are %v and %v", value, linear, log)
		}
	}
}
