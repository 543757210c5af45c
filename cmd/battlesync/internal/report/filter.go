package report

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const removed = "[removed]"

var (
	// Of texts in JSON, only those under these keys go in, and they are scrubbed. Numbers and switches all go in.
	wordKeys = strings.Fields("level message error cause reason subject kind mode role way side phase winner outcome privacy admission outside no_battles " +
		"panic time at started opened for in limit")
	// Texts under these keys are removed from other texts too.
	privateKeys = strings.Fields("name player lobby code description address join local_join relay node nats data listen http seen_at was dashboard")

	plainKey = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)
	// plainWord is what a sentence of ours is made of: a word, a code, an abbreviation, a number, a duration or a time, within punctuation.
	plainWord = regexp.MustCompile("^[(`]?(" + `\[removed\]|(--)?[A-Za-z][a-z]{0,15}([-_'][a-z]{1,16}){0,4}|[A-Z]{2,6}|UPnP|NAT-PMP|i/o|udp[46]|` +
		`\d{1,6}(\.\d+)?%?|(\d+(\.\d+)?(h|m|s|ms|µs))+|\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)` + ")[`).,:;]{0,2}$")
	// named is text that may be a plain word, and still be a name: a quotation, or a host that was looked up.
	named        = regexp.MustCompile(`"[^"]*"?|“[^”]*”?|\b(lookup|address) \S+:|\blookup \S+`)
	plainVersion = regexp.MustCompile(`^(devel|v?\d+\.\d+\.\d+([-+][\w.+-]*)?)$`)
)

// filter lets through only what is known to be harmless.
type filter struct {
	// private is nil if nothing is known to be.
	private *regexp.Regexp
}

func newFilter(sources Sources, log []logLine) *filter {
	texts := map[string]bool{}
	var collect func(key string, value any)
	collect = func(key string, value any) {
		switch v := value.(type) {
		case map[string]any:
			for key, inner := range v {
				collect(key, inner)
			}
		case []any:
			for _, item := range v {
				collect(key, item)
			}
		case string:
			if slices.Contains(privateKeys, key) {
				texts[v] = true
			}
		}
	}
	collect("", sources.Answers)
	for _, line := range log {
		collect("", line.fields)
	}
	if replay := sources.Replay; replay != nil {
		for _, text := range append([]string{replay.Lobby}, replay.Players...) {
			texts[text] = true
		}
	}
	for _, text := range sources.Private {
		host, _, _ := strings.Cut(text, ":")
		texts[text], texts[host] = true, true
	}
	var patterns []string
	for _, text := range slices.SortedFunc(maps.Keys(texts), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if text = strings.TrimSpace(strings.ToValidUTF8(text, "")); text != "" {
			patterns = append(patterns, regexp.QuoteMeta(text))
		}
	}
	if len(patterns) == 0 {
		return &filter{}
	}
	return &filter{regexp.MustCompile(`(?i)(^|[^\pL\pN])(?:` + strings.Join(patterns, "|") + `)($|[^\pL\pN])`)}
}

// scrub removes what is known to be private, and then each word that is not plain.
func (f *filter) scrub(text string) string {
	if f.private != nil {
		for range 2 { // two matches may share the character between them
			text = f.private.ReplaceAllString(text, "${1}"+removed+"${2}")
		}
	}
	words := strings.Fields(named.ReplaceAllString(text, removed))
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = removed
		}
	}
	return strings.Join(words, " ")
}

// keep returns what may go in of a JSON value, or nil.
func (f *filter) keep(key string, value any) any {
	switch v := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, inner := range v {
			if inner = f.keep(key, inner); inner != nil && plainKey.MatchString(key) {
				kept[key] = inner
			}
		}
		return kept
	case []any:
		kept := []any{}
		for _, item := range v {
			if item = f.keep(key, item); item != nil {
				kept = append(kept, item)
			}
		}
		if len(kept) == 0 && len(v) > 0 {
			return nil
		}
		return kept
	case string:
		switch {
		case key == "version" && plainVersion.MatchString(v):
			return v
		case key == "stack":
			return framesIn(v)
		case slices.Contains(wordKeys, key):
			return f.scrub(v)
		}
		return nil
	}
	return value
}
