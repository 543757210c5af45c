package settings

import (
	"fmt"
	"reflect"
	"strings"
)

// Shareable lists every setting for a stranger to read. Numbers, switches and choices have their values.
// Any other text may be a secret, a path or an address: it is said only to be set, and is returned as withheld.
func (set *Set) Shareable() (listing string, withheld []string) {
	var lines strings.Builder
	for _, s := range set.all {
		if s.Hidden {
			continue
		}
		value := reflect.Indirect(s.Target)
		shown := "(not set)"
		switch {
		case !value.IsValid():
		case s.Enum != "" || value.Kind() == reflect.Bool || value.CanInt() || value.CanUint() || value.CanFloat():
			shown = fmt.Sprint(value.Interface())
		case value.IsZero():
		case s.origin == "" && s.HasDefault:
			shown = "(the default)"
		case value.Kind() == reflect.Slice:
			shown = "(set)"
			for i := range value.Len() {
				withheld = append(withheld, fmt.Sprint(value.Index(i).Interface()))
			}
		default:
			shown, withheld = "(set)", append(withheld, fmt.Sprint(value.Interface()))
		}
		fmt.Fprintf(&lines, "%s = %s\n", s.Name, shown)
	}
	return lines.String(), withheld
}
