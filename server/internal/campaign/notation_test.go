package campaign

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

// How the scenarios write messages: players by name, times from the start, claims as NAME@CODE, and no zero fields.

func (s *stage) fill(message any, fields []string) {
	for _, field := range fields {
		name, text, _ := strings.Cut(field, "=")
		value := reflect.ValueOf(message).Elem()
		for part := range strings.SplitSeq(name, ".") {
			value = value.FieldByName(part)
		}
		if claim := s.claims[text]; claim != nil {
			text = string(claim)
		} else {
			text = strings.Trim(text, `"`)
		}
		s.parse(value, text)
	}
}

func (s *stage) parse(value reflect.Value, text string) {
	switch value.Interface().(type) {
	case []byte:
		value.SetBytes([]byte(text))
		return
	case wire.ClientID:
		value.SetUint(uint64(s.ids[text]))
		return
	case fmt.Stringer:
		for value.Uint() < 9 && fmt.Sprint(value) != text {
			value.SetUint(value.Uint() + 1)
		}
		return
	}
	switch value.Kind() {
	case reflect.String:
		value.SetString(text)
	case reflect.Bool:
		value.SetBool(text == "true")
	case reflect.Struct:
		for i, part := range strings.Split(text, ":") {
			s.parse(value.Field(i), part)
		}
	case reflect.Slice:
		for i, item := range strings.Split(text, ",") {
			value.Set(reflect.Append(value, reflect.Zero(value.Type().Elem())))
			s.parse(value.Index(i), item)
		}
	default:
		number, err := strconv.ParseInt(text, 10, 64)
		testkit.Must(s.T, err)
		if value.CanInt() { // a serial
			value.SetInt(dawn.UnixMicro() + number)
		} else {
			value.SetUint(uint64(number))
		}
	}
}

func (s *stage) show(to string, what any) {
	if message, ok := what.(wire.Message); ok {
		_, err := wire.Marshal(message)
		testkit.Must(s.T, err)
	}
	if welcome, ok := what.(*wire.Welcome); ok {
		what = &welcome.Arrived
	}
	text := typeOf(what).Name() + " " + strings.Join(s.fieldsOf(reflect.Indirect(reflect.ValueOf(what))), " ")
	switch m := what.(type) {
	case *wire.Arrived:
		if key := to + "@" + m.Lobby.Code; s.claims[key] == nil {
			s.claims[key] = m.Claim
		}
	case *wire.Reply:
		text = "done"
		if m.Reason != "" {
			text = fmt.Sprintf("refused, %s: %s", m.Reason, m.Detail)
		}
		if m.Request != s.requests && m.Request != 0 {
			text = s.asked[m.Request] + " is " + text
		}
	}
	fmt.Fprintf(&s.transcript, "    %s <- %s\n", to, strings.TrimSpace(text))
}

func (s *stage) fieldsOf(record reflect.Value) (fields []string) {
	for field, value := range record.Fields() {
		switch {
		case value.IsZero() || field.Name == "Request" || field.Name == "Claim" || field.Name == "ModMessages":
		case field.Anonymous:
			fields = append(fields, s.fieldsOf(value)...)
		case field.Name == "Serial":
			fields = append(fields, fmt.Sprint("Serial=", value.Int()-dawn.UnixMicro()))
		case strings.HasSuffix(field.Name, "Ms"):
			fields = append(fields, fmt.Sprint(strings.TrimSuffix(field.Name, "Ms"), "=", time.UnixMilli(value.Int()).Sub(dawn)))
		default:
			fields = append(fields, field.Name+"="+s.format(reflect.Indirect(value)))
		}
	}
	return fields
}

func (s *stage) format(value reflect.Value) string {
	switch v := value.Interface().(type) {
	case wire.ClientID:
		return s.nameOf(v)
	case []byte:
		return strconv.Quote(string(v))
	case wire.Participant:
		return strings.TrimSuffix(fmt.Sprint(s.nameOf(v.ID), ":", v.Side), ":neither side")
	}
	switch value.Kind() {
	case reflect.Struct:
		return "{" + strings.Join(s.fieldsOf(value), " ") + "}"
	case reflect.Slice:
		var items []string
		for i := range value.Len() {
			items = append(items, s.format(value.Index(i)))
		}
		return "[" + strings.Join(items, " ") + "]"
	}
	if text := fmt.Sprint(value); strings.Contains(text, " ") {
		return strconv.Quote(text)
	}
	return fmt.Sprint(value)
}
