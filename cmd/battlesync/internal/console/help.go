package console

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/script"
	"github.com/battlesync/battlesync/netcode/wire"
)

const syntaxHelp = `help COMMAND says more. A PLAYER is an ID or a name. A position is X,Y or X,Y,Z in metres.
BYTES are text, hex:00ff or file:PATH. Put text that has spaces in quotes.
# starts a comment. "! COMMAND" or "!REASON COMMAND" expects a refusal.`

func help(c *call) (record.Fields, error) {
	if len(c.arguments) > 0 {
		command, err := findCommand(c.argument(0))
		if err != nil {
			return nil, err
		}
		text := command.usage + "\n" + wrap(strings.Fields(command.help))
		if strings.Contains(command.usage, "EVENT") {
			text += "\nThe events:\n" + wrap(record.EventNames)
		}
		return record.Of("text", text), nil
	}
	var text strings.Builder
	for _, t := range topics() {
		var names []string
		for _, command := range t.commands {
			names = append(names, command.name())
		}
		text.WriteString(t.title + ":\n" + wrap(names) + "\n")
	}
	return record.Of("text", text.String()+"Battle data as raw text:\n"+wrap(script.RawCommands)+"\n\n"+syntaxHelp), nil
}

func wrap(words []string) string {
	const widthColumns = 78
	lines := []string{" "}
	for _, word := range words {
		if len(lines[len(lines)-1])+1+len(word) > widthColumns {
			lines = append(lines, " ")
		}
		lines[len(lines)-1] += " " + word
	}
	return strings.Join(lines, "\n")
}

// Following returns the words that may come after those of an unfinished line, quoted as they must be typed.
// It may be called at any time, from any goroutine.
func (c *Console) Following(before []string) []string {
	if len(before) == 0 {
		return commandNames()
	}
	command, err := findCommand(before[0])
	if err != nil {
		return nil
	}
	s := shapeOf(command.usage)
	position := len(slices.DeleteFunc(slices.Clone(before[1:]), func(word string) bool { return strings.Contains(word, "=") }))
	if position >= s.most {
		return s.options
	}
	var words []string
	for kind := range strings.SplitSeq(s.positions[min(position, len(s.positions)-1)], "|") {
		words = append(words, c.wordsFor(kind)...)
	}
	if position >= s.least {
		words = append(words, s.options...)
	}
	return words
}

func (c *Console) wordsFor(kind string) (words []string) {
	switch kind {
	case "COMMAND":
		return commandNames()
	case "EVENT":
		return record.EventNames
	case "SIDE":
		return []string{"attackers", "defenders"}
	case "CATEGORY":
		return []string{client.ModOptions, client.MapOptions, client.EngineOptions, client.UnitLimits, client.StartRects, client.HostData}
	case "NODE":
		return append([]string{"lobby/players", "lobby/encounters", "lobby/battles", "lobby/places", "lobby/items", "guilds"}, wire.SceneNodes[:]...)
	case "PLAYER":
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		players, _ := c.roster.list(ctx, func([]client.Player) bool { return true }) // without them there is just no completion
		for _, player := range players {
			words = append(words, script.Quote(player.Name))
		}
	}
	return words
}
