package trace

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

const commonSeparators = ",;\t|"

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
	separator rune
	names     []string
	// fieldOf is each column's position in a row, or -1.
	fieldOf [columnCount]int
	// commented marks "# t,agent,x,y", as NumPy writes a header.
	commented bool
	// A quoted name can hold line breaks, so lastLine may be past line.
	line, lastLine int
	endOffset      int
}

func (h *header) has(c column) bool { return h.fieldOf[c] >= 0 }

// minFields reaches the last column in use. Exporters may omit those after it.
func (h *header) minFields() int { return slices.Max(h.fieldOf[:]) + 1 }

func (h *header) missing() (names []string) {
	for c := range requiredColumns {
		if !h.has(c) {
			names = append(names, quote(c.String()))
		}
	}
	return names
}

// betterThan prefers more of the required columns, then a line that is no comment.
func (h *header) betterThan(other *header) bool {
	if mine, theirs := len(h.missing()), len(other.missing()); mine != theirs {
		return mine < theirs
	}
	return other.commented && !h.commented
}

// readHeader consumes text up to the end of its header.
func readHeader(text *bufio.Reader) (*header, error) {
	preamble, err := text.Peek(maxPreambleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errorAt(1+strings.Count(string(preamble), "\n"), "%w", err)
	}
	head := likeliestHeader(string(preamble))
	if head == nil {
		return nil, errorAt(1, "no header: want a line that names the columns t, agent, x and y")
	}
	if missing := head.missing(); len(missing) > 0 {
		return nil, errorAt(head.line, "missing column %s in header %s; t, agent, x and y are required",
			strings.Join(missing, ", "), quote(strings.Join(head.names, string(head.separator))))
	}
	for c := range columnCount {
		if slices.Contains(head.names[head.fieldOf[c]+1:], c.String()) {
			return nil, errorAt(head.line, "column %q appears twice; rename or remove one", c)
		}
	}
	if _, err := text.Discard(head.endOffset); err != nil {
		return nil, errorAt(head.line, "%w", err)
	}
	return head, nil
}

// likeliestHeader tries every separator on each line, and so passes over titles
// and comments whatever they hold. It returns nil if no line can be parsed.
func likeliestHeader(preamble string) *header {
	var best *header
	separators := commonSeparators
	offset, line := 0, 0
	if rest, found := strings.CutPrefix(preamble, "\ufeff"); found {
		offset = len(preamble) - len(rest)
	}
	for text := range strings.Lines(preamble[offset:]) {
		if line++; line > maxPreambleLines {
			break
		}
		if declared, found := declaredSeparator(text); found {
			separators = declared + commonSeparators
		} else if trimCell(text) != "" {
			for _, separator := range separators {
				candidate := parseHeader(preamble, offset, line, separator)
				if candidate != nil && (best == nil || candidate.betterThan(best)) {
					best = candidate
				}
			}
		}
		if best != nil && !best.commented && len(best.missing()) == 0 {
			break
		}
		offset += len(text)
	}
	return best
}

// declaredSeparator reads Excel's "sep=;" line.
func declaredSeparator(line string) (separator string, found bool) {
	rest, found := strings.CutPrefix(strings.ToLower(strings.Trim(line, "\"\n")), "sep=")
	if !found || rest == "" {
		return "", false
	}
	return rest[:1], true
}

// parseHeader returns nil if the record at offset is not CSV with this separator.
func parseHeader(preamble string, offset, line int, separator rune) *header {
	records := newCSVReader(strings.NewReader(preamble[offset:]), separator)
	names, err := records.Read()
	if err != nil {
		return nil
	}
	h := &header{separator: separator, names: names, line: line, endOffset: offset + int(records.InputOffset())}
	h.lastLine = line + strings.Count(preamble[offset:h.endOffset-1], "\n")
	h.commented = strings.HasPrefix(names[0], "#")
	for i, name := range names {
		names[i] = columnName(name, i)
	}
	for c := range columnCount {
		h.fieldOf[c] = slices.Index(names, c.String())
	}
	return h
}

func columnName(cell string, field int) string {
	if field == 0 {
		cell = strings.TrimPrefix(cell, "#")
	}
	return strings.ToLower(trimCell(cell))
}

// newCSVReader is strict about quotes: lazily read, one that is left open
// would swallow the rows after it without a word.
func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	records := csv.NewReader(r)
	records.Comma = separator
	records.FieldsPerRecord = -1
	records.ReuseRecord = true
	// Trimming would also eat a tab that ends an empty cell.
	records.TrimLeadingSpace = separator != '\t'
	return records
}
