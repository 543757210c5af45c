package bench

import (
	"io"

	"github.com/battlesync/battlesync/bench/internal/page"
)

// WriteSVG writes a plot of the near and far error against the budget.
func (c *Curve) WriteSVG(w io.Writer) error {
	plot := c.errorPlot()
	plot.Wide = true
	return plot.Chart().WriteSVG(w)
}

// WriteHTML writes the curve as a self-contained page with charts.
func (c *Curve) WriteHTML(w io.Writer) error {
	yaw := budgetPlot("Yaw error, p99, in degrees", c.series("Near", func(r *Report) float64 { return r.NearYawErrorP99Deg }))
	used := budgetPlot("Rate used, kbit/s",
		c.series("Down", func(r *Report) float64 { return r.DownKbpsMax }), c.series("Up", func(r *Report) float64 { return r.UpKbpsMax }))
	p := page.Page{Title: "Error against budget", Lead: c.Points[0].setting, Failure: c.Err(), Success: passed, Sections: []page.Section{{
		Title: "One battle at each budget", Notes: []string{"Errors and event latency are p99. Rates are the busiest client's."},
		Charts: []*page.Chart{c.errorPlot().Chart(), yaw.Chart(), used.Chart()}, Tables: []page.Table{{Rows: c.rows()}},
	}}}
	return p.Write(w)
}

func (c *Curve) errorPlot() page.Plot {
	plot := budgetPlot("Position error, p99, in metres",
		c.series("Near", func(r *Report) float64 { return r.NearErrorP99M }), c.series("Far", func(r *Report) float64 { return r.FarErrorP99M }))
	plot.Logarithmic = true
	return plot
}

func budgetPlot(title string, series ...page.Series) page.Plot {
	return page.Plot{Title: title, XLabel: "budget for each client, kbit/s", Series: series}
}

func (c *Curve) series(name string, of func(*Report) float64) page.Series {
	series := page.Series{Name: name}
	for _, p := range c.Points {
		series.Points = append(series.Points, page.Point{X: float64(p.BudgetKbps), Y: of(p.Report)})
	}
	return series
}
