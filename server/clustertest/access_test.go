//go:build unix

package clustertest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"github.com/battlesync/battlesync/internal/testkit"
)

// certificate signs itself, and serves for both ends.
func (c *cluster) certificate() (certificateFile, keyFile string) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}, IsCA: true, BasicConstraintsValid: true}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	testkit.Must(c, errors.Join(certificateErr, keyErr))
	return c.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))),
		c.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
}

func (c *cluster) expectNoStart(detail string, flags ...string) {
	c.Helper()
	p := c.serve("battle", "127.0.0.1:0", flags...)
	if p.Listen != "" || !strings.Contains(p.logged(), detail) || strings.Contains(p.logged(), "sesame") {
		c.Fatalf("with %v, want a failure that says %q, and no password", flags, detail)
	}
}

func TestTLSWithAPasswordOrAnNKey(t *testing.T) {
	c := newCluster(t)
	certificate, key := c.certificate()
	user, _ := nkeys.CreateUser()
	public, _ := user.PublicKey()
	seed, _ := user.Seed()
	c.startNATS(fmt.Sprintf(`tls { cert_file: %q, key_file: %q, ca_file: %[1]q, verify: true }
		authorization { users = [{user: lobby, password: sesame}, {nkey: %[3]s}] }`, certificate, key, public))
	secured := func(flags ...string) []string {
		return append(flags, "--nats-ca", certificate, "--nats-cert", certificate, "--nats-key", key)
	}
	url := "tls://lobby:sesame@" + c.nats.Listen
	c.expectNoStart("certificate", "--nats", url)
	c.expectNoStart("Authorization", secured("--nats", "tls://lobby:sesame2@"+c.nats.Listen)...)
	c.expectNoStart("should look like", "--nats", "nats://lobby:sesame@[")
	c.expectNoStart("missing.creds", secured("--nats-creds", "missing.creds")...)
	c.startLobby(secured("--nats", url)...)
	c.startNode(secured("--nats-nkey", c.write("user.nk", string(seed)))...)
	c.awaitNodes(1)
	win(c.duel())
	c.expectResults(won)
	expect(t, "whether the log has the password", strings.Contains(c.lobby.logged(), "sesame"), false)
}

func TestCredentialsFile(t *testing.T) {
	c := newCluster(t)
	must := func(text string, err error) string { testkit.Must(t, err); return text }
	operator, _ := nkeys.CreateOperator()
	system, _ := nkeys.CreateAccount()
	account, _ := nkeys.CreateAccount()
	credentialsIn := func(account nkeys.KeyPair) []string {
		user, _ := nkeys.CreateUser()
		seed, _ := user.Seed()
		text, err := jwt.FormatUserConfig(must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account)), seed)
		return []string{"--nats-creds", c.write(must(user.PublicKey()), must(string(text), err))}
	}
	systemID, accountID := must(system.PublicKey()), must(account.PublicKey())
	claims := jwt.NewAccountClaims(accountID)
	claims.Limits.DiskStorage = -1
	c.startNATS(fmt.Sprintf("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload { %[2]s: %q, %s: %q }",
		must(jwt.NewOperatorClaims(must(operator.PublicKey())).Encode(operator)), systemID, must(jwt.NewAccountClaims(systemID).Encode(operator)), accountID, must(claims.Encode(operator))))
	c.expectNoStart("no JetStream", credentialsIn(system)...)
	c.startLobby(credentialsIn(account)...)
	c.startNode(credentialsIn(account)...)
	c.awaitNodes(1)
	win(c.duel())
}

func TestNodesMayStartBeforeNATS(t *testing.T) {
	c := newCluster(t)
	c.startNATS("")
	c.nats.kill()
	c.startNode()
	c.startLobby()
	c.startNATS("")
	c.awaitNodes(1)
	win(c.duel())
}
