package page

// Bar is one row of a bar chart, with a whisker from Low to High if they differ.
type Bar struct {
	Name, Text       string
	Value, Low, High float64
	// Highlighted bars are in colour.
	Highlighted bool
}

// Bars draws horizontal bars on one scale from 0.
func Bars(title string, bars []Bar) *Chart {
	const top, rowHeight, barHeight, margin, gap = 40, 26, 16, 14, 8
	c := newChart(title, cardWidth, float64(top+rowHeight*len(bars)+gap))
	greatest, nameLetters, textLetters := 0.0, 0, 0
	for _, b := range bars {
		greatest = max(greatest, b.Value, b.High)
		nameLetters, textLetters = max(nameLetters, len(b.Name)), max(textLetters, len(b.Text))
	}
	if greatest == 0 {
		greatest = 1
	}
	left := margin + letterWidth*float64(nameLetters) + gap
	x := axis{ticks: []float64{0, greatest}, from: left, to: cardWidth - margin - gap - boldLetterWidth*float64(textLetters)}
	for i, b := range bars {
		middle, class := float64(top+rowHeight*i+rowHeight/2), "plain"
		if b.Highlighted {
			class = "area"
		}
		c.box(class, left, middle-barHeight/2, max(x.locate(b.Value), left+1), middle+barHeight/2)
		if low, high := x.locate(b.Low), x.locate(b.High); high-low >= 1 {
			c.draw("whisker", Point{low, middle - 4}, Point{low, middle + 4}, Point{low, middle},
				Point{high, middle}, Point{high, middle - 4}, Point{high, middle + 4})
		}
		c.write("name", margin, middle+4, b.Name)
		c.write("value", x.locate(max(b.Value, b.High))+gap, middle+4, b.Text)
	}
	return c
}
