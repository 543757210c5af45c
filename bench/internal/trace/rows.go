package trace

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// sample is a Point and the line it came from.
type sample struct {
	Point
	line int
}

// row is one line of data, its time still as the file gives it.
type row struct {
	sample
	agent, player string
	horse         bool
}

// rowReader reads and checks the rows under a header, each on its own.
type rowReader struct {
	head      *header
	records   *csv.Reader
	numbers   numberParser
	line      int
	firstLine int // of data; 0 until it is read
	// unfilled marks optional columns that are empty from the first row on.
	unfilled [columnCount]bool
}

func newRowReader(text io.Reader, head *header) *rowReader {
	return &rowReader{
		head:    head,
		records: newCSVReader(text, head.separator),
		line:    head.lastLine,
	}
}

// hasValues reports whether the rows so far have filled in a column.
func (r *rowReader) hasValues(c column) bool { return r.head.has(c) && !r.unfilled[c] }

// next returns io.EOF after the last row.
func (r *rowReader) next() (row, error) {
	for {
		cells, err := r.records.Read()
		if err != nil {
			return row{}, r.locate(err)
		}
		lineInBody, _ := r.records.FieldPos(0)
		r.line = r.head.lastLine + lineInBody
		for i, cell := range cells {
			cells[i] = trimCell(cell)
		}
		if allBlank(cells) || r.head.isComment(cells) || r.head.repeatedIn(cells) {
			continue
		}
		if r.firstLine == 0 {
			if r.head.isUnitsRow(cells) {
				continue
			}
			r.firstLine = r.line
		}
		parsed, err := r.parse(cells)
		if err != nil {
			return row{}, errorAt(r.line, "%w", err)
		}
		return parsed, nil
	}
}

func (r *rowReader) locate(err error) error {
	if errors.Is(err, io.EOF) {
		return io.EOF
	}
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return errorAt(r.head.lastLine+syntax.StartLine, "%w", syntax.Err)
	}
	return errorAt(r.line+1, "%w", err)
}

func (r *rowReader) parse(cells []string) (row, error) {
	width := len(r.head.names)
	if len(cells) < r.head.minFields() {
		return row{}, fmt.Errorf("row %s has %d of the header's %d fields",
			quote(strings.Join(cells, string(r.head.separator))), len(cells), width)
	}
	if len(cells) > width && !allBlank(cells[width:]) {
		return row{}, fmt.Errorf("row has %d fields but the header has %d; quote any value that holds %q",
			len(cells), width, r.head.separator)
	}
	parsed := row{sample: sample{line: r.line}}
	for c, field := range r.head.fieldOf {
		if field < 0 {
			continue
		}
		if err := r.parseCell(&parsed, column(c), cells[field]); err != nil {
			return row{}, err
		}
	}
	return parsed, nil
}

func (r *rowReader) parseCell(into *row, c column, cell string) (err error) {
	if r.line == r.firstLine {
		r.unfilled[c] = cell == "" && c >= requiredColumns
	}
	switch {
	case r.unfilled[c] && cell == "":
		return nil
	case r.unfilled[c]:
		return fmt.Errorf("%s is %s here but empty on line %d; fill it in on every row or none", c, quote(cell), r.firstLine)
	case cell == "":
		return fmt.Errorf("%s is empty", c)
	}
	switch c {
	case columnT:
		into.TimeS, err = r.numbers.parse(cell, r.line)
	case columnAgent:
		into.agent = norm.NFC.String(cell)
	case columnX:
		into.X, err = r.parseCoordinate(cell)
	case columnY:
		into.Y, err = r.parseCoordinate(cell)
	case columnZ:
		into.Z, err = r.parseCoordinate(cell)
	case columnYaw:
		var radians float64
		radians, err = r.numbers.parse(cell, r.line)
		into.Yaw = float32(wrapRadians(radians))
	case columnPlayer:
		into.player = norm.NFC.String(cell)
	case columnKind:
		into.horse = strings.EqualFold(cell, "horse")
		if !into.horse && !strings.EqualFold(cell, "foot") {
			err = errors.New("is unknown; want foot or horse")
		}
	}
	if err != nil {
		return fmt.Errorf("%s %s %w", c, quote(cell), err)
	}
	return nil
}

func (r *rowReader) parseCoordinate(cell string) (float32, error) {
	metres, err := r.numbers.parse(cell, r.line)
	if err == nil && math.Abs(metres) > maxCoordinateM {
		return 0, fmt.Errorf("is beyond +-%.0f m", maxCoordinateM)
	}
	return float32(metres), err
}
