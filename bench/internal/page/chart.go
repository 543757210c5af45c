package page

import (
	"io"
	"math"
	"strconv"
)

const (
	// cardWidth is about a phone's, so that text is drawn near its true size.
	cardWidth = 360
	// These are generous means, for making room for labels.
	letterWidth, boldLetterWidth = 6.6, 8.2
)

// Chart is a drawing, as shapes for the template. Classes name the styles of chart.tmpl.
type Chart struct {
	Title         string
	Width, Height float64
	Paths         []path
	Labels        []label
}

type path struct{ Class, Steps string }

type label struct{ Class, X, Y, Text string }

// WriteSVG writes the chart as a file of its own.
func (c *Chart) WriteSVG(w io.Writer) error { return templates.ExecuteTemplate(w, "file", c) }

func newChart(title string, width, height float64) *Chart {
	c := &Chart{Title: title, Width: width, Height: height}
	c.write("title", 14, 24, title)
	return c
}

func (c *Chart) write(class string, x, y float64, text string) {
	c.Labels = append(c.Labels, label{class, coordinate(x), coordinate(y), text})
}

// draw joins points with straight lines.
func (c *Chart) draw(class string, points ...Point) {
	steps, command := "", "M"
	for _, p := range points {
		steps, command = steps+command+coordinate(p.X)+" "+coordinate(p.Y), "L"
	}
	c.Paths = append(c.Paths, path{class, steps})
}

func (c *Chart) box(class string, left, top, right, bottom float64) {
	c.draw(class, Point{left, top}, Point{right, top}, Point{right, bottom}, Point{left, bottom})
}

func coordinate(value float64) string { return strconv.FormatFloat(value, 'f', 1, 64) }

// axis maps values onto a span of the drawing, between round ticks.
type axis struct {
	ticks       []float64
	from, to    float64
	logarithmic bool
}

// linearAxis starts at 0.
func linearAxis(greatest, from, to float64) axis {
	const mostSteps = 6
	if greatest <= 0 {
		greatest = 1
	}
	step := roundAbove(greatest / mostSteps)
	a := axis{from: from, to: to}
	for i := range int(math.Ceil(greatest/step-1e-9)) + 1 {
		a.ticks = append(a.ticks, float64(i)*step)
	}
	return a
}

// logAxis needs positive values.
func logAxis(least, greatest, from, to float64) axis {
	a := axis{from: from, to: to, logarithmic: true, ticks: []float64{roundAbove(least / 2.5)}}
	for last := a.ticks[0]; last < greatest || len(a.ticks) < 2; {
		last = roundAbove(last * 1.5)
		a.ticks = append(a.ticks, last)
	}
	return a
}

// roundAbove returns the least of 1, 2 or 5 times a power of ten that is not below value.
func roundAbove(value float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(value))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= value {
			return factor * power
		}
	}
	return 10 * power
}

// locate keeps a value that is out of range on the axis.
func (a axis) locate(value float64) float64 {
	low, high := a.ticks[0], a.ticks[len(a.ticks)-1]
	value = min(max(value, low), high)
	if a.logarithmic {
		value, low, high = math.Log(value), math.Log(low), math.Log(high)
	}
	return a.from + (a.to-a.from)*(value-low)/(high-low)
}

func short(value float64) string {
	trimmed, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64) // it was just formatted
	return strconv.FormatFloat(trimmed, 'f', -1, 64)
}
