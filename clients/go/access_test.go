package tickd_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tickd"
	"tickd/tickdtest"
)

const (
	controlToken = "control-5f1e0c6a9b7d4e23"
	watchToken   = "watch-5f1e0c6a9b7d4e23"
	wrongToken   = "wrong-5f1e0c6a9b7d4e23"
)

func fileWith(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	writeFile(t, path, tickd.Text(content))
	return path
}

func startGuarded(t *testing.T) (address string) {
	return tickdtest.Start(t, "--paused", "--token-file", fileWith(t, controlToken),
		"--watch-token-file", fileWith(t, watchToken)).Address
}

// certify makes an authority, and the flags of a server that it has certified as "sim.test" and 127.0.0.1.
func certify(t *testing.T, until time.Time) (ca string, flags []string) {
	write := func(kind string, der []byte) string {
		return fileWith(t, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	caKey, key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t), must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	server := &x509.Certificate{
		Subject: pkix.Name{CommonName: "server"}, NotAfter: until,
		DNSNames: []string{"sim.test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	return write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, authority, authority, caKey.Public(), caKey))(t)),
		[]string{
			"--paused", "--tls-key", write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key))(t)),
			"--tls-cert", write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, server, authority, key.Public(), caKey))(t)),
		}
}

// works makes unary calls, and opens streams of both kinds.
func works(t *testing.T, address string, options *tickd.ConnectOptions) {
	t.Helper()
	ctx := bounded(t)
	world := must(connect(t, address, options).CreateWorld(ctx, cartpole, &tickd.WorldOptions{Temporary: true}))(t)
	equal(t, "the tick", must(bind(t, world, nil).Step(ctx, nil))(t).At.Tick, 1)
}

func refusedWith(t *testing.T, address string, options *tickd.ConnectOptions, kind error, text string) error {
	t.Helper()
	err := errorOf(tickd.Connect(bounded(t), address, options))
	isError(t, err, kind)
	if shown := fmt.Sprintf("%v %#v", err, err); !strings.Contains(err.Error(), text) || strings.Contains(shown, "5f1e0c") {
		t.Errorf("%s lacks %q, or shows a token", shown, text)
	}
	return err
}

func TestAMissingOrWrongTokenIsNamedAndNeverShown(t *testing.T) {
	address := startGuarded(t)
	refusedWith(t, address, nil, tickd.ErrUnauthenticated, address+" needs a token; give ConnectOptions.Token")
	t.Setenv("TICKD_TOKEN", wrongToken)
	refusedWith(t, address, nil, tickd.ErrUnauthenticated, "refused the token from TICKD_TOKEN; give")

	options := &tickd.ConnectOptions{Token: controlToken}
	for _, value := range []any{options, *options, connect(t, address, options)} {
		if shown := fmt.Sprintf("%v %+[1]v %#[1]v", value); strings.Contains(shown, controlToken) {
			t.Errorf("the token is in %s", shown)
		}
	}
}

func TestOptionsComeBeforeVariablesAndTheTokenBeforeItsFile(t *testing.T) {
	address, file := startGuarded(t), fileWith(t, "  "+controlToken+"\r\n")
	t.Setenv("TICKD_TOKEN_FILE", file)
	works(t, address, nil)
	t.Setenv("TICKD_TOKEN", controlToken)
	t.Setenv("TICKD_TOKEN_FILE", "absent")
	works(t, address, nil)
	t.Setenv("TICKD_TOKEN", wrongToken)
	works(t, address, &tickd.ConnectOptions{Token: controlToken})
	works(t, address, &tickd.ConnectOptions{TokenFile: file})
}

func TestTheWatchTokenReadsAndChangesNothing(t *testing.T) {
	ctx, sim := bounded(t), connect(t, startGuarded(t), &tickd.ConnectOptions{Token: watchToken})
	equal(t, "whether it may only watch", must(sim.ServerInfo(ctx))(t).WatchOnly, true)
	world := must(sim.World(ctx, ""))(t)
	for _, err := range []error{errorOf(world.Step(ctx, 1)), errorOf(world.Bind(ctx, nil)), errorOf(world.Checkpoint(ctx, ""))} {
		mentions(t, err, tickd.ErrPermissionDenied, "watch")
	}
	equal(t, "the tick", watch(t, ctx, world, nil).next(t).Status.Tick, 0)
}

func TestTLSTakesAnAuthorityAndAName(t *testing.T) {
	ca, flags := certify(t, time.Now().Add(time.Hour))
	stranger, expiredFlags := certify(t, time.Now().Add(-time.Hour))
	secure, plain := tickdtest.Start(t, flags...).Address, tickdtest.Start(t, "--paused").Address
	works(t, secure, &tickd.ConnectOptions{TLSCA: ca})

	err := refusedWith(t, secure, nil, tickd.ErrTLS, "not trusted by this system")
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); !ok {
		t.Errorf("%v does not hold its cause", err)
	}
	refusedWith(t, strings.TrimPrefix(secure, "tls://"), nil, tickd.ErrTLS, "connect to "+secure)
	refusedWith(t, "tls://"+plain, nil, tickd.ErrTLS, "connect to "+plain)

	t.Setenv("TICKD_TLS_CA", stranger)
	refusedWith(t, secure, nil, tickd.ErrTLS, "not trusted by "+stranger)
	refusedWith(t, tickdtest.Start(t, expiredFlags...).Address, nil, tickd.ErrTLS, "renew it")
	t.Setenv("TICKD_TLS_NAME", "other.test")
	refusedWith(t, secure, &tickd.ConnectOptions{TLSCA: ca}, tickd.ErrTLS, "not other.test; give a name")
	works(t, secure, &tickd.ConnectOptions{TLSCA: ca, TLSName: "sim.test"})
	works(t, plain, nil)
}

func TestABadSettingIsRefusedBeforeAnyConnection(t *testing.T) {
	plain, blank := serveFake(t, &fakeServer{}), fileWith(t, " \n")
	for text, options := range map[string]*tickd.ConnectOptions{
		"cannot be given with":      {Token: controlToken, TokenFile: blank},
		"is empty":                  {TokenFile: blank},
		"printable ASCII":           {TokenFile: fileWith(t, controlToken+"\n"+controlToken)},
		"is over":                   {TokenFile: "/dev/zero"},
		"tls_ca: applies only to":   {TLSCA: blank},
		"tls_name: applies only to": {TLSName: "sim.test"},
	} {
		refusedWith(t, plain, options, tickd.ErrInvalidArgument, text)
	}
	refusedWith(t, "tls://"+plain, &tickd.ConnectOptions{TLSCA: blank}, tickd.ErrInvalidArgument, "does not hold PEM")
	t.Setenv("TICKD_TLS_CA", blank+".absent")
	refusedWith(t, "tls://"+plain, nil, fs.ErrNotExist, "TICKD_TLS_CA")
}

func TestAUnixSocketIsReachedOrElseExplained(t *testing.T) {
	// The test's own folder can be too long for a socket's path.
	folder := must(os.MkdirTemp("", ""))(t)
	t.Cleanup(func() { os.RemoveAll(folder) })
	path := filepath.Join(folder, "a b%41?#é.sock")
	remedy := "start `tickd serve --listen unix:" + path
	isError(t, refusedWith(t, "unix:"+path, nil, fs.ErrNotExist, remedy), tickd.ErrUnavailable)

	server := tickdtest.Start(t, "--paused", "--allow-anonymous", "--listen=unix:"+path)
	t.Chdir(folder)
	for _, address := range []string{server.Address, "unix://" + path, "unix:" + filepath.Base(path)} {
		works(t, address, nil)
	}

	succeeds(t, os.Chmod(path, 0))
	if _, said := startClient(t, server, outsider); !strings.HasPrefix(said, "true ") || !strings.Contains(said, "run as") {
		t.Errorf("another user is told: %s", said)
	}
}

func TestAPrivateServerIgnoresTheVariablesAndKeepsOthersOut(t *testing.T) {
	for _, name := range []string{"LISTEN", "METRICS", "TOKEN", "TOKEN_FILE", "ALLOW_ANONYMOUS", "TLS_CERT", "TLS_CA", "LIMITS"} {
		t.Setenv("TICKD_"+name, "not for it")
	}
	f := start(t, "--limit", "worlds=7")
	equal(t, "the limit", must(f.sim.ServerInfo(f.ctx))(t).Limits["worlds"], 7)
	f.startOwner(t, "invited")
	refusedWith(t, f.server.Address, &tickd.ConnectOptions{Token: wrongToken}, tickd.ErrUnauthenticated, "refused")
}
