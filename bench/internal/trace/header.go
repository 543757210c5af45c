package trace

import (
	"encoding/csv"
	"slices"
	"strings"
)

type column int

// The required columns come first.
const (
	columnT column = iota
	columnAgent
	columnX
	columnY
	columnZ
	columnYaw
	columnPlayer
	columnKind
	columnCount

	requiredColumns = columnZ
)

var columnNames = [columnCount]string{"t", "agent", "x", "y", "z", "yaw", "player", "kind"}

func (c column) String() string { return columnNames[c] }

// header is one line of the file, taken as the names of its columns.
type header struct {
	names []string
	// fieldOf is each column's position in a row, or -1.
	fieldOf [columnCount]int
	missing []string
}

// headerOf takes "# t,agent,x,y" too, as NumPy writes it.
func headerOf(cells []string) (h header) {
	for _, cell := range cells {
		h.names = append(h.names, strings.ToLower(strings.Trim(cell, "# \t\u00a0")))
	}
	for c := range columnCount {
		h.fieldOf[c] = slices.Index(h.names, c.String())
		if h.fieldOf[c] < 0 && c < requiredColumns {
			h.missing = append(h.missing, quote(c.String()))
		}
	}
	return h
}

// minFields reaches the last column in use. Exporters may omit those after it.
func (h *header) minFields() int { return slices.Max(h.fieldOf[:]) + 1 }

// findHeader tries each separator on each line, and so passes over titles and comments whatever they hold.
func findHeader(text string) (*rowReader, error) {
	const maxTitleLines = 1000
	failure, fewestMissing := errorAt(1, "no header: want a line that names the columns t, agent, x and y"), int(requiredColumns)+1
	for line := 1; line <= maxTitleLines && text != ""; line++ {
		for _, separator := range ",;\t|" {
			records := csv.NewReader(strings.NewReader(text))
			// Quotes are strict: one that is left open would swallow the rows after it. Trimming would eat a tab that ends an empty cell.
			records.Comma, records.FieldsPerRecord, records.ReuseRecord, records.TrimLeadingSpace = separator, -1, true, separator != '\t'
			cells, err := records.Read()
			switch h := headerOf(cells); {
			case err != nil || text[0] == '\n':
			case len(h.missing) == 0:
				rows := &rowReader{records: records, linesBefore: line - 1, line: line}
				return rows, rows.useHeader(h)
			case len(h.missing) < fewestMissing:
				fewestMissing = len(h.missing)
				failure = errorAt(line, "missing column %s in header %s; t, agent, x and y are required", strings.Join(h.missing, ", "), quote(strings.Join(h.names, string(separator))))
			}
		}
		_, text, _ = strings.Cut(text, "\n")
	}
	return nil, failure
}

func (r *rowReader) useHeader(h header) error {
	for c := range columnCount {
		if slices.Contains(h.names[h.fieldOf[c]+1:], c.String()) {
			return errorAt(r.line, "column %q appears twice; rename or remove one", c)
		}
	}
	r.header = h
	return nil
}
