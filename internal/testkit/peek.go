package testkit

import (
	"reflect"
	"unsafe"
)

// Peek reaches a field that its package does not export.
func Peek(pointer any, path ...string) reflect.Value {
	field := reflect.ValueOf(pointer)
	for _, name := range path {
		field = reflect.Indirect(field).FieldByName(name)
	}
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
}
