package csharp_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

func TestPackageHasTheAssemblyAndNoDependency(t *testing.T) {
	dotnet.require(t)
	directory := t.TempDir()
	_, err := runSDK("pack", "BattleSync", "--no-build", "-o", directory)
	testkit.Must(t, err)
	packages, _ := filepath.Glob(filepath.Join(directory, "*.nupkg"))
	if len(packages) != 1 {
		t.Fatalf("packed %v", packages)
	}
	archive, err := zip.OpenReader(packages[0])
	testkit.Must(t, err)
	defer func() { testkit.Must(t, archive.Close()) }()
	for name, unwanted := range map[string]string{
		"lib/netstandard2.0/BattleSync.dll": testkit.RepositoryFile(""), "lib/netstandard2.0/BattleSync.xml": "Badly formed", "BattleSync.nuspec": "<dependency ",
	} {
		if content, err := fs.ReadFile(archive, name); err != nil || bytes.Contains(content, []byte(unwanted)) {
			t.Errorf("%s is missing, or has %q in it: %v", name, unwanted, err)
		}
	}
}

// Each folder of testdata/released has a release's sample, and the snippets of its guide. None is ever changed.
func TestEachReleasesProgramsStillCompile(t *testing.T) {
	dotnet.require(t)
	projects, err := filepath.Glob("testdata/released/*/*.csproj")
	if err != nil || len(projects) == 0 {
		t.Fatal("no release is pinned", err)
	}
	for _, project := range projects {
		if _, err := runSDK("build", project, "-c", "Release", "--no-dependencies"); err != nil {
			t.Error(err)
		}
	}
}
