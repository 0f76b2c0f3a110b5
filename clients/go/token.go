package tickd

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"tickd/internal/private"
)

// maxTokenFileBytes is more than a header can carry, so a larger file was named by mistake.
const maxTokenFileBytes = 1 << 14

// bearerToken is a gRPC credential. An empty one sends nothing.
type bearerToken struct {
	// value is behind a function so that no way of printing a client shows it.
	value  func() string
	origin string
}

// chooseToken puts the variables last, as they are never meant for a test's private server.
func chooseToken(address string, options *ConnectOptions) (bearerToken, error) {
	switch own := private.Token(address); {
	case options.Token != "" && options.TokenFile != "":
		return bearerToken{}, invalidArgument("token_file", "", "cannot be given with a token", "give one of them")
	case options.Token != "":
		return newToken("token", options.Token, "ConnectOptions.Token")
	case options.TokenFile != "":
		return readToken("token_file", options.TokenFile)
	case own != "":
		return newToken("token", own, "tickdtest")
	case os.Getenv("TICKD_TOKEN") == "" && os.Getenv("TICKD_TOKEN_FILE") != "":
		return readToken("TICKD_TOKEN_FILE", os.Getenv("TICKD_TOKEN_FILE"))
	default:
		return newToken("TICKD_TOKEN", os.Getenv("TICKD_TOKEN"), "TICKD_TOKEN")
	}
}

func readToken(field, path string) (bearerToken, error) {
	content, err := readSetting(field, path, maxTokenFileBytes)
	if err != nil {
		return bearerToken{}, err
	}
	value := strings.TrimSpace(string(content))
	if value == "" {
		return bearerToken{}, invalidArgument(field, strconv.Quote(path), "is empty", "write the token in it")
	}
	return newToken(field, value, path)
}

func newToken(field, value, origin string) (bearerToken, error) {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		// The value is a secret, so the error leaves it out.
		return bearerToken{}, invalidArgument(field, "", "the token must be printable ASCII", "")
	}
	return bearerToken{func() string { return value }, origin}, nil
}

// explain rewords the server's refusal, as only the client knows where its token came from.
func (t bearerToken) explain(refusal *Error, address string) {
	refusal.Problem = "refused the token from " + t.origin
	refusal.Remedy = "give the one that the server was started with"
	if t.value() == "" {
		refusal.Problem = "needs a token"
		refusal.Remedy = "give ConnectOptions.Token or TokenFile, or set TICKD_TOKEN or TICKD_TOKEN_FILE"
	}
	refusal.Message = fmt.Sprintf("tickd at %s %s; %s", address, refusal.Problem, refusal.Remedy)
}

func (t bearerToken) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if t.value() == "" {
		return nil, nil
	}
	return map[string]string{"authorization": "Bearer " + t.value()}, nil
}

func (bearerToken) RequireTransportSecurity() bool { return false }
