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
