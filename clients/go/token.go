package tickd

import (
	"context"
	"strings"
)

// bearerToken is a gRPC credential. An empty one sends nothing.
type bearerToken string

func (t bearerToken) check() error {
	if strings.ContainsFunc(string(t), func(r rune) bool { return r < ' ' || r > '~' }) {
		// The value is a secret, so the error leaves it out.
		return invalidArgument("token", "", "must be printable ASCII", "")
	}
	return nil
}

func (t bearerToken) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if t == "" {
		return nil, nil
	}
	return map[string]string{"authorization": "Bearer " + string(t)}, nil
}

func (bearerToken) RequireTransportSecurity() bool { return false }
