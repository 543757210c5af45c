package wire

import (
	"bytes"
	"fmt"
	"go/constant"
	"reflect"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

func TestCSharpIsGeneratedFromTheseMessages(t *testing.T) {
	const library = "client/csharp/BattleSync/"
	schema, source := readSchema(t), readSource(t)
	testkit.Golden(t, library+"Wire/Messages.g.cs", csharpMessages(schema, source))
	testkit.Golden(t, library+"Wire/Limits.g.cs", csharpLimits(source))
	testkit.Golden(t, library+"Reasons.g.cs", csharpReasons(source))
}

type csharpFile struct{ bytes.Buffer }

func newCSharpFile(namespace string) *csharpFile {
	f := new(csharpFile)
	f.line("// Generated from netcode/wire. Do not edit: change that, and run BATTLESYNC_UPDATE=1 go test ./netcode/wire")
	f.line("#nullable enable\n\nnamespace %s;\n", namespace)
	return f
}

func (f *csharpFile) line(format string, args ...any) { fmt.Fprintf(&f.Buffer, format+"\n", args...) }

func (f *csharpFile) summary(indent, comment string) {
	if comment != "" {
		escape := strings.NewReplacer("&", "&amp;", "<", "&lt;")
		f.line("%s/// <summary>%s</summary>", indent, escape.Replace(strings.Join(strings.Fields(comment), " ")))
	}
}

func csharpMessages(schema *schema, source *source) []byte {
	f := newCSharpFile("BattleSync.Wire")
	f.line("internal static class Messages\n{")
	f.summary("    ", "Returns an empty message of a type, or null for a type of a later version.")
	f.line("    public static Message? Create(uint typeNumber) => typeNumber switch\n    {")
	for _, number := range schema.numbers {
		f.line("        %d => new %s(),", number, messageType(number).Name())
	}
	f.line("        _ => null,\n    };\n}")
	for _, number := range schema.numbers {
		f.record(messageType(number), schema, source)
	}
	for _, kind := range schema.records {
		f.record(kind, schema, source)
	}
	return f.Bytes()
}

func (f *csharpFile) record(kind reflect.Type, schema *schema, source *source) {
	number, base := typeNumbers[reflect.PointerTo(kind)], "Record"
	if number != 0 {
		base = "Message"
		if kind.NumField() > 0 && kind.Field(0).Type == reflect.TypeFor[Request]() {
			base = "Numbered"
		}
	}
	f.line("")
	f.summary("", source.comments[kind.Name()])
	f.line("internal sealed record %s : %s\n{", kind.Name(), base)
	var visits []string
	declarationsStart := f.Len()
	for i, slot := range schema.fields[kind] {
		f.summary("    ", source.comments[kind.Name()+"."+slot.name])
		for _, field := range csharpFields(slot, kind) {
			visits = append(visits, csharpVisit(field))
			if i > 0 || base != "Numbered" {
				f.line("    public %s %s%s;", csharpType(field.kind), field.name, csharpDefault(field.kind))
			}
		}
	}
	if f.Len() > declarationsStart {
		f.line("")
	}
	if number != 0 {
		f.line("    internal override byte TypeNumber => %d;\n", number)
	}
	f.line("    internal override void Walk(IFieldVisitor visitor)\n    {")
	for _, visit := range visits {
		f.line("        %s;", visit)
	}
	f.line("    }\n}")
}

// csharpFields renames a field, and makes several of an array of structs.
func csharpFields(field slot, owner reflect.Type) (fields []slot) {
	field.name = strings.ReplaceAll(field.name, "ID", "Id")
	if field.name == owner.Name() {
		field.name += "Value"
	}
	if field.kind.Kind() != reflect.Array || field.kind == pointType {
		return []slot{field}
	}
	for i := range field.kind.Len() {
		fields = append(fields, slot{name: fmt.Sprint(field.name, i), kind: field.kind.Elem(), inline: field.inline})
	}
	return fields
}

var csharpPrimitives = map[reflect.Kind]string{
	reflect.Bool: "bool", reflect.Int8: "sbyte", reflect.Uint8: "byte", reflect.Uint16: "ushort", reflect.Int32: "int",
	reflect.Uint32: "uint", reflect.Int64: "long", reflect.Uint64: "ulong", reflect.Float64: "double", reflect.String: "string",
}

func csharpType(kind reflect.Type) string {
	switch {
	case kind == pointType:
		return "Point"
	case kind.Kind() == reflect.Slice:
		return csharpType(kind.Elem()) + "[]"
	case kind.Kind() == reflect.Pointer:
		return csharpType(kind.Elem()) + "?"
	case kind.Kind() == reflect.Struct:
		return kind.Name()
	}
	return csharpPrimitives[kind.Kind()]
}

func csharpDefault(kind reflect.Type) string {
	return map[reflect.Kind]string{reflect.String: ` = ""`, reflect.Slice: " = []", reflect.Struct: " = new()"}[kind.Kind()]
}

func csharpVisit(field slot) string {
	call := func(method string, more ...any) string {
		arguments := fmt.Sprintf("ref %s, nameof(%[1]s)", field.name)
		for _, argument := range more {
			arguments += fmt.Sprint(", ", argument)
		}
		return fmt.Sprintf("visitor.%s(%s)", method, arguments)
	}
	factory := func() string { return fmt.Sprintf("static () => new %s()", field.kind.Elem().Name()) }
	switch kind := field.kind.Kind(); {
	case field.kind == pointType:
		return field.name + ".Walk(visitor)"
	case field.inline:
		return call("Inline")
	case kind == reflect.Struct:
		return call("Record")
	case kind == reflect.Pointer:
		return call("Optional", factory())
	case field.tabs:
		return call("Text", field.limit, "allowTabs: true")
	case kind == reflect.String:
		return call("Text", field.limit)
	case field.kind == bytesType:
		return call("Bytes", field.limit)
	case kind == reflect.Slice && field.kind.Elem().Kind() == reflect.Struct:
		return call("List", field.limit, factory())
	case kind == reflect.Slice && field.itemLimit > 0:
		return call("List", field.limit, field.itemLimit)
	case kind == reflect.Slice:
		return call("List", field.limit)
	case kind == reflect.Float64:
		return call("Float")
	}
	return fmt.Sprintf("visitor.Value(ref %s)", field.name)
}

func csharpLimits(source *source) []byte {
	f := newCSharpFile("BattleSync.Wire")
	f.line("internal static class Limits\n{")
	for _, c := range source.constants {
		name := strings.ToUpper(c.name[:1]) + c.name[1:]
		if c.file == "limits.go" {
			f.summary("    ", c.comment)
			f.line("    public const int %s = %s;", name, c.value)
		} else if c.kind == "" && c.value.Kind() == constant.String {
			f.line("    public const string %s = %s;", name, c.value)
		}
	}
	f.line("}")
	return f.Bytes()
}

func csharpReasons(source *source) []byte {
	f := newCSharpFile("BattleSync")
	f.summary("", "Why something was refused or ended. A later server may give other reasons too.")
	f.WriteString("public static partial class Reasons\n{")
	for _, c := range source.constants {
		if c.kind == "Reason" {
			f.line("")
			f.summary("    ", strings.ReplaceAll(c.groupComment+c.comment, "Reason", ""))
			f.line("    public const string %s = %s;", strings.TrimPrefix(c.name, "Reason"), c.value)
		}
	}
	f.line("}")
	return f.Bytes()
}
