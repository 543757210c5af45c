package page

import "math"

// Point is a place on a plot.
type Point struct{ X, Y float64 }

// Series is one line of a plot.
type Series struct {
	Name   string
	Points []Point
}

// Plot describes a line chart of one or two series.
type Plot struct {
	Title, XLabel string
	Series        []Series
	// Logarithmic applies to the upright axis. Values of 0 are then left out.
	Logarithmic bool
	// Wide charts are for a document, and have each point's value written beside it: below the first line, and above the second.
	Wide bool
}

const (
	plotHeight, wideWidth, wideHeight        = 240, 720, 400
	plotLeft, plotRight, plotTop, plotBottom = 52, 22, 58, 44
	// mostDots is how many points a line may have and still show each.
	mostDots = 30
)

// Chart draws the plot.
func (p Plot) Chart() *Chart {
	c := newChart(p.Title, cardWidth, plotHeight)
	if p.Wide {
		c.Width, c.Height = wideWidth, wideHeight
	}
	x, y := p.axes(c)
	c.frame(x, y, p.XLabel)
	legendX := 14.0
	for i, series := range p.Series {
		colour := [...]string{"first", "second"}[i]
		c.draw("line "+colour, Point{legendX, 40}, Point{legendX + 14, 40})
		c.write("name", legendX+20, 44, series.Name)
		legendX += 36 + letterWidth*float64(len(series.Name))

		var line []Point
		for _, point := range series.Points {
			if p.Logarithmic && point.Y <= 0 {
				continue
			}
			at := Point{x.locate(point.X), y.locate(point.Y)}
			line = append(line, at)
			if len(series.Points) <= mostDots {
				c.draw("dot "+colour, at, at)
			}
			if p.Wide && i == 0 {
				c.write("note end", at.X-4, at.Y+15, short(point.Y))
			} else if p.Wide {
				c.write("note", min(at.X+4, c.Width-40), at.Y-8, short(point.Y))
			}
		}
		c.draw("line "+colour, line...)
	}
	return c
}

func (p Plot) axes(c *Chart) (x, y axis) {
	var greatest Point
	leastY := math.Inf(1)
	for _, series := range p.Series {
		for _, point := range series.Points {
			greatest = (Point{max(greatest.X, point.X), max(greatest.Y, point.Y)})
			if point.Y > 0 {
				leastY = min(leastY, point.Y)
			}
		}
	}
	x, y = c.linearAxes(greatest)
	if p.Logarithmic && greatest.Y > 0 {
		const roomForLabels = 1.3
		y = logAxis(leastY/roomForLabels, greatest.Y, y.from, y.to)
	}
	return x, y
}

func (c *Chart) linearAxes(greatest Point) (x, y axis) {
	return linearAxis(greatest.X, plotLeft, c.Width-plotRight), linearAxis(greatest.Y, c.Height-plotBottom, plotTop)
}

func (c *Chart) frame(x, y axis, xLabel string) {
	for _, tick := range y.ticks {
		c.draw("grid", Point{x.from, y.locate(tick)}, Point{x.to, y.locate(tick)})
		c.write("note end", x.from-6, y.locate(tick)+4, short(tick))
	}
	for _, tick := range x.ticks {
		c.draw("grid", Point{x.locate(tick), y.from}, Point{x.locate(tick), y.from + 4})
		c.write("note middle", x.locate(tick), y.from+17, short(tick))
	}
	c.write("note middle", (x.from+x.to)/2, c.Height-10, xLabel)
}

// Histogram draws the percentage of samples in bins of one width from 0, and marks the median and the 99th percentile.
func Histogram(title, unit string, binWidth float64, percents []float64, p50, p99 float64) *Chart {
	c := newChart(title, cardWidth, plotHeight)
	greatest := Point{X: binWidth * float64(len(percents))}
	for _, percent := range percents {
		greatest.Y = max(greatest.Y, percent)
	}
	x, y := c.linearAxes(greatest)
	c.frame(x, y, unit)
	for i, percent := range percents {
		if left := float64(i) * binWidth; percent > 0 {
			c.box("area", x.locate(left)+0.4, y.locate(percent), x.locate(left+binWidth)-0.4, y.from)
		}
	}
	for _, mark := range []float64{p50, p99} {
		c.draw("mark", Point{x.locate(mark), y.from}, Point{x.locate(mark), y.to})
	}
	c.write("note", 14, 44, "% of samples")
	c.write("value end", x.to, 44, "p50 "+short(p50)+", p99 "+short(p99))
	return c
}
