// Package page draws reports as self-contained HTML with inline SVG. All text is escaped, and nothing is fetched or run.
package page

import (
	"embed"
	"html/template"
	"io"
)

//go:embed *.tmpl
var files embed.FS

var templates = template.Must(template.ParseFS(files, "*.tmpl"))

// Page is one report.
type Page struct {
	Title, Lead string
	// Failure is shown prominently, if there is one; otherwise Success is.
	Failure   error
	Success   string
	Warnings  []string
	Headlines []Headline
	Sections  []Section
}

// Headline is one figure in large type.
type Headline struct{ Label, Value, Unit string }

// Section shows its notes, then its charts, then its tables.
type Section struct {
	Title  string
	Notes  []string
	Charts []*Chart
	Tables []Table
}

// Table is rows of text.
type Table struct {
	Rows [][]string
	// Prose tables have no heading, and their cells wrap. In others the first row is the heading.
	Prose bool
}

// Write writes the page as HTML.
func (p *Page) Write(w io.Writer) error { return templates.ExecuteTemplate(w, "page", p) }
