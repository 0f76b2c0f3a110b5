package tickd

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

const (
	// maxCAFileBytes leaves room for a system's whole list of authorities, which is about 200 KiB.
	maxCAFileBytes = 1 << 24
	// maxSocketPathBytes is what Linux has room for.
	maxSocketPathBytes = 107
)

// endpoint is where a server is.
type endpoint struct {
	// network and place are as [net.Dial] takes them.
	network, place string
	// tls is nil for a plain connection. Its roots came from ca, or from the system if that is empty.
	tls *tls.Config
	ca  string
}

func findEndpoint(address string, options *ConnectOptions) (endpoint, error) {
	found, secure, err := parseAddress(address)
	switch {
	case err != nil:
		return found, err
	case secure:
		return found, found.trust(options)
	case options.TLSCA != "":
		return found, onlyForTLS("tls_ca", address)
	case options.TLSName != "":
		return found, onlyForTLS("tls_name", address)
	default:
		return found, nil
	}
}

func onlyForTLS(field, address string) error {
	return invalidArgument(field, "", "applies only to TLS, and "+address+" is not", "give tls://HOST:PORT")
}

func parseAddress(address string) (found endpoint, secure bool, err error) {
	refuse := func(problem string) error {
		return invalidArgument("address", strconv.Quote(address), problem, "give HOST:PORT, tls://HOST:PORT or unix:PATH")
	}
	if path, ok := strings.CutPrefix(address, "unix:"); ok {
		if path = strings.TrimPrefix(path, "//"); path == "" || len(path) > maxSocketPathBytes {
			return found, false, refuse(fmt.Sprintf("a socket's path must have from 1 to %d bytes", maxSocketPathBytes))
		}
		// The working folder may have changed by the time that the client reconnects.
		if absolute, err := filepath.Abs(path); err == nil && len(absolute) <= maxSocketPathBytes {
			path = absolute
		}
		return endpoint{network: "unix", place: path}, false, nil
	}
	place, secure := strings.CutPrefix(address, "tls://")
	if !secure {
		// TICKD_ADDRESS is shared with the command line, which allows the scheme.
		place = strings.TrimPrefix(address, "http://")
	}
	_, port, err := net.SplitHostPort(place)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return found, false, refuse("is not an address")
	}
	return endpoint{network: "tcp", place: place}, secure, nil
}

func (e *endpoint) trust(options *ConnectOptions) error {
	host, _, _ := net.SplitHostPort(e.place)
	e.tls = &tls.Config{ServerName: cmp.Or(options.TLSName, os.Getenv("TICKD_TLS_NAME"), host)}
	field := "tls_ca"
	if e.ca = options.TLSCA; e.ca == "" {
		field, e.ca = "TICKD_TLS_CA", os.Getenv("TICKD_TLS_CA")
	}
	if e.ca == "" {
		return nil
	}
	roots, err := readSetting(field, e.ca, maxCAFileBytes)
	if err != nil {
		return err
	}
	if e.tls.RootCAs = x509.NewCertPool(); !e.tls.RootCAs.AppendCertsFromPEM(roots) {
		return invalidArgument(field, strconv.Quote(e.ca), "does not hold PEM certificates",
			"give that of the authority that signed the server's")
	}
	return nil
}

// readSetting reads a small file that a setting names.
func readSetting(field, path string, mostBytes int) (content []byte, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, int64(mostBytes)+1))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	if len(content) > mostBytes {
		return nil, invalidArgument(field, strconv.Quote(path), fmt.Sprintf("is over %d bytes", mostBytes), "")
	}
	return content, nil
}

func (e endpoint) dial(ctx context.Context) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, e.network, e.place)
}

// newConn dials for itself, so that a proxy that is meant for the web never sees the token.
func (e endpoint) newConn(options ...grpc.DialOption) (*grpc.ClientConn, error) {
	authority, security := e.place, insecure.NewCredentials()
	if e.network == "unix" {
		authority = "localhost"
	}
	if e.tls != nil {
		security = credentials.NewTLS(e.tls)
	}
	return grpc.NewClient("passthrough:///"+authority, append(options,
		grpc.WithTransportCredentials(security),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return e.dial(ctx) }),
	)...)
}
