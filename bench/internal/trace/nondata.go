package trace

import (
	"slices"
	"strings"
)

// The rows under a header that hold no data, and are skipped.

var spreadsheetErrors = []string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"}

var unitNames = map[column][]string{
	columnT:   {"s", "sec", "seconds"},
	columnX:   metreNames,
	columnY:   metreNames,
	columnZ:   metreNames,
	columnYaw: {"rad", "radians"},
}

var metreNames = []string{"m", "metres", "meters"}

func allBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

// isComment spares rows that hold data: "#7" may be an agent, and "#N/A" a broken cell.
func (h *header) isComment(cells []string) bool {
	if !strings.HasPrefix(cells[0], "#") {
		return false
	}
	if len(cells) < h.minFields() {
		return true
	}
	for _, c := range [...]column{columnT, columnX, columnY} {
		if isNumber(cells[h.fieldOf[c]]) {
			return false
		}
	}
	return !slices.Contains(spreadsheetErrors, cells[0])
}

// repeatedIn reports whether cells are the header again, as in joined files.
func (h *header) repeatedIn(cells []string) bool {
	if len(cells) != len(h.names) {
		return false
	}
	for i, cell := range cells {
		if columnName(cell, i) != h.names[i] {
			return false
		}
	}
	return true
}

// isUnitsRow is false for a row that names other units than a trace's, so that
// the file is refused rather than read at the wrong scale.
func (h *header) isUnitsRow(cells []string) bool {
	if len(cells) < h.minFields() || cells[h.fieldOf[columnX]] == "" {
		return false
	}
	for c, names := range unitNames {
		if !h.has(c) {
			continue
		}
		unit := strings.ToLower(strings.Trim(cells[h.fieldOf[c]], "()[]-"))
		if unit != "" && !slices.Contains(names, unit) {
			return false
		}
	}
	return true
}
