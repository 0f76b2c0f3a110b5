// Package private lets the client find the token of a server that tickdtest started in this process.
package private

import "sync"

var tokens sync.Map

// Share makes a server's token known until forget is called.
func Share(address, token string) (forget func()) {
	// The pointer tells this server from a later one on the same port.
	entry := &token
	tokens.Store(address, entry)
	return func() { tokens.CompareAndDelete(address, entry) }
}

// Token gives that of the server at this address, or "".
func Token(address string) string {
	if entry, ok := tokens.Load(address); ok {
		return *entry.(*string)
	}
	return ""
}
