package bench

import (
	"io"

	"github.com/battlesync/battlesync/bench/internal/page"
)

// WriteHTML writes the comparison as a self-contained page with charts.
func (c *Comparison) WriteHTML(w io.Writer) error {
	bars := page.Section{Title: "Cost", Notes: []string{"Bars are medians, and whiskers span the runs. Shorter is cheaper."}}
	for _, f := range costs {
		bars.Charts = append(bars.Charts, c.chart(f))
	}
	p := page.Page{Title: "Servers compared", Lead: c.describe(), Failure: c.Err(), Warnings: c.warnings(), Sections: []page.Section{bars, {
		Title: "What each server did", Charts: []*page.Chart{c.chart(delivered), c.chart(idleMemory)}, Tables: []page.Table{{Rows: c.aboutRows(), Prose: true}},
	}}}

	ratios := page.Section{Title: "Ratios", Notes: []string{"Each server's median over ours. Above 1, ours is the cheaper."}}
	for _, base := range c.Servers {
		if rows := c.ratioRows(base.Name); rows != nil {
			ratios.Tables = append(ratios.Tables, page.Table{Rows: rows})
		}
	}
	if len(ratios.Tables) > 0 {
		p.Sections = append(p.Sections, ratios)
	}
	p.Sections = append(p.Sections, page.Section{Title: "All figures", Notes: comparisonMethod, Tables: []page.Table{{Rows: c.figureRows()}}})
	return p.Write(w)
}

func (c *Comparison) chart(f figure) *page.Chart {
	var bars []page.Bar
	for _, s := range c.Servers {
		spread := s.Figures[f.key]
		bars = append(bars, page.Bar{
			Name: s.Name, Text: f.format(spread.Median), Value: spread.Median, Low: spread.Min, High: spread.Max, Highlighted: s.isOurs(),
		})
	}
	return page.Bars(f.title(), bars)
}
