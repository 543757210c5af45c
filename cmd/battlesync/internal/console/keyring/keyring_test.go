package keyring

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
)

func TestAReleasedStateFileOpensWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.json")
	testkit.Must(t, os.WriteFile(path, []byte(`{"secret": "a", "session": "b", "last_server": "abc", "claims": {"abc": {"oak": "c"}}}`), 0o600))
	ring, err := Open(path)
	testkit.Must(t, err)
	var options client.Options
	testkit.Must(t, ring.Identify(&options))
	if got := options.Identity.Secret + options.Identity.Session + ring.Claim("", "Oak"); got != "abc" {
		t.Errorf("the secret, the session and the claim are %q", got)
	}
}
