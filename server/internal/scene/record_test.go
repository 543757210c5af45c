package scene

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

// A field that is renamed would be read as zero from an older journal, with no error. BATTLESYNC_UPDATE=1 adds the new ones.
func TestARecordKeepsEveryFieldThatItEverHad(t *testing.T) {
	const pinFile = "testdata/record_fields.txt"
	data, err := os.ReadFile(pinFile)
	testkit.Must(t, err)
	pinned, today := strings.Fields(string(data)), fieldsOf("record", reflect.TypeFor[record]())
	for _, field := range pinned {
		if !slices.Contains(today, field) {
			t.Errorf("journals have %s, and a record no longer does", field)
		}
	}
	added := slices.DeleteFunc(today, func(field string) bool { return slices.Contains(pinned, field) })
	if os.Getenv("BATTLESYNC_UPDATE") != "" {
		testkit.Must(t, os.WriteFile(pinFile, []byte(strings.Join(append(pinned, added...), "\n")+"\n"), 0o644))
	} else if len(added) > 0 {
		t.Errorf("%s lacks %v", pinFile, added)
	}
}

func fieldsOf(path string, of reflect.Type) (fields []string) {
	switch of.Kind() {
	case reflect.Pointer:
		return fieldsOf(path, of.Elem())
	case reflect.Slice, reflect.Map:
		return fieldsOf(path+"[]", of.Elem())
	case reflect.Array:
		return fieldsOf(fmt.Sprintf("%s[%d]", path, of.Len()), of.Elem())
	case reflect.Struct:
		for field := range of.Fields() {
			if field.IsExported() {
				fields = append(fields, fieldsOf(path+"."+field.Name, field.Type)...)
			}
		}
	}
	if fields == nil {
		return []string{path + ":" + of.Kind().String()}
	}
	return fields
}
