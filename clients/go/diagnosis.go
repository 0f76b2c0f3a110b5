package tickd

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"syscall"
	"time"
)

const diagnosisTimeout = 2 * time.Second

// diagnose says why a first connection failed, and the remedy, or gives nil if it finds neither. gRPC keeps only the
// text of the cause, so this tries once by hand. It sends no token.
func (e endpoint) diagnose(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, diagnosisTimeout)
	defer cancel()
	conn, err := e.dial(ctx)
	if err != nil {
		return e.explainDial(err)
	}
	defer conn.Close()
	switch {
	case e.tls != nil:
		return e.explainHandshake(tls.Client(conn, e.tls).HandshakeContext(ctx))
	case e.network == "tcp" && speaksTLS(ctx, conn, e.place):
		return fmt.Errorf("%w: the server speaks it; connect to tls://%s", ErrTLS, e.place)
	default:
		return nil
	}
}

func (e endpoint) explainDial(err error) error {
	switch {
	case e.network != "unix":
		return nil
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w: %w; run as the server's user, or have it listen on a port", ErrPermissionDenied, err)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED):
		return fmt.Errorf("%w; start `tickd serve --listen unix:%s`", err, e.place)
	default:
		return nil
	}
}

func (e endpoint) explainHandshake(err error) error {
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain {
		return fmt.Errorf("%w: the server does not speak it; connect to %s, or start it with --tls-cert and --tls-key",
			ErrTLS, e.place)
	}
	refused, ok := errors.AsType[*tls.CertificateVerificationError](err)
	if !ok {
		return nil
	}
	remedy := "it is not trusted by " + cmp.Or(e.ca, "this system") +
		", so give the certificate of the authority that signed it as ConnectOptions.TLSCA or TICKD_TLS_CA"
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		remedy = "give a name that it is for as ConnectOptions.TLSName or TICKD_TLS_NAME"
	} else if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		remedy = "renew it, or correct this machine's clock"
	}
	return fmt.Errorf("%w: %w; %s", ErrTLS, refused, remedy)
}

// speaksTLS counts any certificate as a yes, trusted or not.
func speaksTLS(ctx context.Context, conn net.Conn, place string) bool {
	host, _, _ := net.SplitHostPort(place)
	err := tls.Client(conn, &tls.Config{ServerName: cmp.Or(host, "localhost")}).HandshakeContext(ctx)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return err == nil || untrusted
}
