// Package script reads the console's lines and splits them into words.
package script

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// TabMark stands for a tab in a raw command, where one cannot be typed.
const TabMark = "<TAB>"

// RawCommands go to the server as they are typed.
var RawCommands = []string{
	"SETBATTLEDATA", "REMOVEBATTLEDATA",
	"SETSCRIPTTAGS", "REMOVESCRIPTTAGS", "DISABLEUNITS", "ENABLEUNITS", "ENABLEALLUNITS", "ADDSTARTRECT", "REMOVESTARTRECT",
}

// Line is a parsed line. A blank line or a comment has no Command.
type Line struct {
	// Command is in lower case, but for the RawCommands.
	Command string
	Words   []Word
	// Raw is the whole of a raw command, which has no Words.
	Raw string
	// ExpectsRefusal is set by a leading "!". With "!busy", only that ExpectedReason will do.
	ExpectsRefusal bool
	ExpectedReason string
}

// Word is an argument, without its quotes.
type Word struct {
	Text string
	// IsPair means that it has the form key=value, and did not start with a quote.
	IsPair bool
}

// Parse splits a line. With an error, the Line still has its Command.
func Parse(text string) (line Line, err error) {
	text = strings.TrimSpace(text)
	if rest, marked := strings.CutPrefix(text, "!"); marked {
		line.ExpectsRefusal = true
		line.ExpectedReason, text = cutWord(rest)
		if text == "" || text[0] == '#' {
			return line, errors.New(`write "! COMMAND" or "!REASON COMMAND", with a space before the command`)
		}
	}
	if text == "" || text[0] == '#' {
		return line, nil
	}
	name, rest := cutWord(text)
	if upper := strings.ToUpper(name); slices.Contains(RawCommands, upper) {
		line.Command, line.Raw = upper, strings.ReplaceAll(text, TabMark, "\t")
		return line, nil
	}
	line.Command = strings.ToLower(name)
	for rest != "" && rest[0] != '#' {
		var word Word
		if word, rest, err = nextWord(rest); err != nil {
			return line, err
		}
		line.Words = append(line.Words, word)
	}
	return line, nil
}

func cutWord(text string) (word, rest string) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimLeftFunc(text[end:], unicode.IsSpace)
}

// nextWord lets a quote open only a word or a value, so that Ira's needs none.
func nextWord(text string) (word Word, rest string, err error) {
	if startsQuote(text) {
		word.Text, rest, err = unquote(text)
		return word, rest, err
	}
	word.Text, rest = cutWord(text)
	key, value, hasValue := strings.Cut(word.Text, "=")
	word.IsPair = hasValue && key != ""
	if word.IsPair && startsQuote(value) {
		value, rest, err = unquote(text[len(key)+1:])
		word.Text = key + "=" + value
	}
	return word, rest, err
}

// closingQuotes include those that word processors and chat programs put in.
var closingQuotes = map[string]string{`"`: `"`, `'`: `'`, "“": "”", "‘": "’"}

func cutQuote(text string) (closing, rest string) {
	for opening, closing := range closingQuotes {
		if rest, found := strings.CutPrefix(text, opening); found {
			return closing, rest
		}
	}
	return "", text
}

func startsQuote(text string) bool {
	closing, _ := cutQuote(text)
	return closing != ""
}

func unquote(text string) (unquoted, rest string, err error) {
	closing, rest := cutQuote(text)
	var content []byte
	for !strings.HasPrefix(rest, closing) {
		switch {
		case rest == "":
			return "", "", fmt.Errorf("a closing %s is missing", closing)
		case rest[0] == '\\' && closing == `"`:
			value, multibyte, tail, err := strconv.UnquoteChar(rest, '"')
			if err != nil {
				return "", "", errors.New(`between double quotes a \ starts an escape such as \t, \" or \\; put a path in single quotes`)
			}
			rest = tail
			if multibyte {
				content = append(content, string(value)...)
			} else {
				content = append(content, byte(value))
			}
		default:
			content, rest = append(content, rest[0]), rest[1:]
		}
	}
	stuck, rest := cutWord(rest[len(closing):])
	if stuck != "" {
		return "", "", fmt.Errorf("put a space between the closing %s and %q", closing, stuck)
	}
	return string(content), rest, nil
}

// Quote returns text as one word that Parse reads back, and in which every character is visible.
func Quote(text string) string {
	quoted := strconv.Quote(text)
	if text == "" || quoted[1:len(quoted)-1] != text || strings.ContainsAny(text, " ={}[]") || text[0] == '#' || startsQuote(text) {
		return quoted
	}
	return text
}
