// Package span checks that a setting is in range.
package span

import "fmt"

// Check also refuses NaN.
func Check(name string, value, low, high float64) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s is %.10g; it must be from %.10g to %.10g", name, value, low, high)
}
