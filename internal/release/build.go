package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const mainPackage = "./cmd/battlesync"

// target is a system to build the module at root for.
type target struct{ root, system, arch string }

// goTool overrides those of the user's Go settings that commonly change a binary.
func (t target) goTool(args ...string) (string, error) {
	return output(t.root, []string{
		"GOOS=" + t.system, "GOARCH=" + t.arch, "CGO_ENABLED=0", "GOFLAGS=-mod=readonly", "GOWORK=off", "GOAMD64=v1", "GOARM64=v8.0",
	}, "go", args...)
}

func (t target) build(version string) (program file, err error) {
	dir, err := os.MkdirTemp("", "battlesync-release-")
	if err != nil {
		return program, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	program = file{name: "battlesync", executable: true}
	if t.system == "windows" {
		program.name += ".exe"
	}
	path := filepath.Join(dir, program.name)
	_, err = t.goTool("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X main.releaseVersion="+version, "-o", path, mainPackage)
	if err == nil {
		program.data, err = os.ReadFile(path)
	}
	return program, err
}

func output(dir string, variables []string, program string, args ...string) (string, error) {
	var complaint strings.Builder
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), variables...), &complaint
	printed, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, args[0], err, &complaint)
	}
	return strings.TrimSpace(string(printed)), nil
}
