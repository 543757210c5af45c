package console

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/script"
)

// answerTimeout bounds a command that waits only for the server.
const answerTimeout = 30 * time.Second

// The console's own reasons for a refusal. Like the names of the commands, they are a public interface.
const (
	reasonBadCommand client.Reason = "bad_command"
	reasonNotRefused client.Reason = "not_refused"
	reasonNotInScene client.Reason = "not_in_scene"
	reasonNoResult   client.Reason = "no_result"
	reasonNoFile     client.Reason = "no_such_file"
	reasonAmbiguous  client.Reason = "ambiguous_name"
)

// command is checked against its usage: ARGUMENT, [OPTIONAL], MANY..., [option=VALUE] and [KEY=VALUE...].
type command struct {
	usage, help string
	run         handler
}

// handler reads all its arguments, and acts only if call.err is still nil.
type handler func(c *call) (record.Fields, error)

type topic struct {
	title    string
	commands []command
}

func topics() []topic {
	return []topic{
		{"The console", consoleCommands()},
		{"Players and lobbies", lobbyCommands()},
		{"Subscriptions and messages", newsCommands()},
		{"Meeting lords and players", meetingCommands()},
		{"Scenes and battle data", sceneCommands()},
		{"Loot, drops and awards", goodsCommands()},
		{"Troops", troopCommands()},
		{"Sharing troops", lendingCommands()},
		{"Blows, missiles and equipment", combatCommands()},
		{"Objects", objectCommands()},
		{"Battle time", timeCommands()},
		{"Files", fileCommands()},
		{"The campaign map", mapCommands()},
	}
}

func (c command) name() string {
	name, _, _ := strings.Cut(c.usage, " ")
	return name
}

func commandNames() (names []string) {
	for _, t := range topics() {
		for _, c := range t.commands {
			names = append(names, c.name())
		}
	}
	return append(names, script.RawCommands...)
}

func findCommand(name string) (command, error) {
	if upper := strings.ToUpper(name); slices.Contains(script.RawCommands, upper) {
		return rawCommand(upper), nil
	}
	for _, t := range topics() {
		if i := slices.IndexFunc(t.commands, func(c command) bool { return c.name() == strings.ToLower(name) }); i >= 0 {
			return t.commands[i], nil
		}
	}
	return command{}, refuse(reasonBadCommand, "there is no such command; did you mean %s? help lists them all", nearest(name, commandNames()))
}

// nearest prefers the names that have the typed one as a part, such as both accept-offer and accept-challenge.
func nearest(typed string, names []string) string {
	const longestComparedBytes = 64
	typed = strings.ToLower(typed[:min(len(typed), longestComparedBytes)])
	holders := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.Contains(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' }), typed)
	})
	if len(holders) > 0 {
		return strings.Join(holders, " or ")
	}
	distance := func(name string) int { return levenshtein.ComputeDistance(typed, strings.ToLower(name)) }
	return slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
}

func refuse(reason client.Reason, format string, values ...any) error {
	return &client.RefusedError{Reason: reason, Detail: fmt.Sprintf(format, values...)}
}

// errPending means that the command goes on in the background, and concludes itself.
var errPending = errors.New("the answer comes later")

func (c *Console) execute(number int, text string) {
	line, err := script.Parse(text)
	if err == nil && line.Command == "" {
		return
	}
	ctx, cancel := context.WithTimeout(c.life, answerTimeout)
	defer cancel()
	call := &call{Console: c, ctx: ctx, origin: origin{number, line.Command}, line: line}
	if err != nil {
		call.conclude(nil, refuse(reasonBadCommand, "%v", err))
		return
	}
	if fields, err := call.run(); !errors.Is(err, errPending) {
		call.conclude(fields, err)
	}
}

func (c *call) run() (record.Fields, error) {
	command, err := findCommand(c.line.Command)
	if err != nil {
		return nil, err
	}
	if err := c.bind(command.usage); err != nil {
		return nil, err
	}
	return command.run(c)
}

// conclude prints a command's one answer or refusal.
func (c *call) conclude(fields record.Fields, err error) {
	if err != nil && c.life.Err() != nil {
		return // the console is leaving, and cut it short
	}
	c.lobby.catchUp()
	switch {
	case err == nil && !c.line.ExpectsRefusal:
		c.printer.answer(c.origin, fields)
		return
	case err == nil:
		err = refuse(reasonNotRefused, "it was carried out, but the ! says that it should be refused")
	case c.expects(err):
		c.printer.refusal(c.origin, err, true)
		return
	}
	c.printer.refusal(c.origin, err, false)
	if c.config.FailFast && !c.printer.streams.Interactive {
		c.end(errQuit)
	}
}

// expects does not let a bare "!" hide a typing mistake.
func (c *call) expects(err error) bool {
	reason, _ := record.Reason(err)
	switch {
	case errors.Is(err, context.Canceled): // by the cancel command
		return true
	case c.line.ExpectedReason != "":
		return reason == c.line.ExpectedReason
	}
	return c.line.ExpectsRefusal && reason != string(reasonBadCommand)
}
