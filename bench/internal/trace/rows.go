package trace

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const maxCoordinateM = 1e6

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
	header
	records           *csv.Reader
	numbers           numberParser
	linesBefore, line int
	firstLine         int // of data; 0 until it is read
	// unfilled marks optional columns that are empty from the first row on.
	unfilled [columnCount]bool
}

func (r *rowReader) each(take func(*row) error) error {
	for {
		cells, err := r.records.Read()
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return errorAt(r.linesBefore+syntax.StartLine, "%w", syntax.Err)
		}
		if err != nil && r.firstLine == 0 {
			return errorAt(r.line, "no rows under the header")
		}
		if err != nil {
			return nil
		}
		line, _ := r.records.FieldPos(0)
		r.line = r.linesBefore + line
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		if err := r.takeRow(cells, take); err != nil {
			return err
		}
	}
}

var (
	// A broken cell, such as #N/A, starts no comment.
	comment = regexp.MustCompile(`^#($|[^A-Z]|[A-Z][^A-Z/])`)
	// A row that names other units is refused, and not read at the wrong scale.
	units = regexp.MustCompile(`(?i)^[(\[]?(s|sec|seconds|m|metres|meters|rad|radians|-?)[)\]]?$`)
)

// takeRow passes over a row that has no time and no position, if it is blank, a comment, the units or another header.
func (r *rowReader) takeRow(cells []string, take func(*row) error) error {
	inColumn := func(c column, holds func(string) bool) bool {
		return r.fieldOf[c] >= 0 && r.fieldOf[c] < len(cells) && holds(cells[r.fieldOf[c]])
	}
	if !inColumn(columnT, isNumber) && !inColumn(columnX, isNumber) && !inColumn(columnY, isNumber) {
		if h := headerOf(cells); len(h.missing) == 0 { // as in joined files
			return r.useHeader(h)
		}
		isOtherUnit := func(c column) bool { return inColumn(c, func(cell string) bool { return !units.MatchString(cell) }) }
		areUnits := inColumn(columnX, func(cell string) bool { return cell != "" }) && !slices.ContainsFunc([]column{columnT, columnX, columnY, columnZ, columnYaw}, isOtherUnit)
		if allBlank(cells) || comment.MatchString(cells[0]) || areUnits {
			return nil
		}
	}
	r.firstLine = cmp.Or(r.firstLine, r.line)
	parsed, err := r.parse(cells)
	if err != nil {
		return errorAt(r.line, "%w", err)
	}
	return take(&parsed)
}

func allBlank(cells []string) bool { return strings.Join(cells, "") == "" }

func (r *rowReader) parse(cells []string) (row, error) {
	width := len(r.names)
	if len(cells) < r.minFields() {
		return row{}, fmt.Errorf("row %s has %d of the header's %d fields",
			quote(strings.Join(cells, string(r.records.Comma))), len(cells), width)
	}
	if len(cells) > width && !allBlank(cells[width:]) {
		return row{}, fmt.Errorf("row has %d fields but the header has %d; quote any value that holds %q",
			len(cells), width, r.records.Comma)
	}
	parsed := row{sample: sample{line: r.line}}
	for c, field := range r.fieldOf {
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
