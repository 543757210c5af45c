package testkit

import (
	"flag"
	"runtime"
	"strconv"
)

// Overlap lets so many parallel tests run at once, for a package whose tests mostly wait. Call it in TestMain. The flag -parallel still wins.
func Overlap(tests int) {
	_ = flag.Set("test.parallel", strconv.Itoa(max(tests, runtime.GOMAXPROCS(0)))) // the flag exists, and takes any number
}
