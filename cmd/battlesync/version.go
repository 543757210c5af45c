package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// releaseVersion is set by internal/release, through the linker.
var releaseVersion string

// version is that of the release, or else what Go made of the clone's tags, or else "devel".
func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "devel"
}

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Printf("battlesync %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
