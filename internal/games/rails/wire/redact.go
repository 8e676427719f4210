package wire

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"hash/maphash"
	"reflect"
	"strconv"
)

// maxTokens bounds the table of passwords.
const maxTokens = 1 << 16

type secretHash [sha256.Size]byte

// overflowSeed keys the tokens of passwords that the table has no room for.
var overflowSeed = maphash.MakeSeed()

func isSecret(key []byte) bool {
	return string(key) == spellings[Final].secret || string(key) == spellings[Contest].secret
}

// Redact implements [game.Redactor]. Each distinct password becomes a token,
// wherever in a body it stands. A LOGIN that does not parse keeps no body, nor
// does any other broken request that may hold a password.
func (w *Wire) Redact(msg []byte) []byte {
	word, body, whole := Cut(msg)
	action := Action(word)
	switch {
	case !whole && Final.Has(action):
		return msg[:min(len(msg), HeaderSize)]
	case !whole:
		return nil // Without a frame, these may be any bytes of an earlier body.
	case len(body) == 0:
		return msg
	case !Final.Has(action):
		return Frame(nil, word, "")
	case action != ActLogin && !maySpellSecret(body):
		return msg
	}
	root, err := parseBody(body)
	switch {
	case err == nil:
		return replaceSecrets(msg, root, w.token)
	case action == ActLogin:
		return Frame(nil, word, "")
	}
	return Frame(nil, word, "?") // Still no JSON, so it is still refused.
}

func maySpellSecret(body []byte) bool {
	return bytes.Contains(body, []byte(spellings[Final].secret)) ||
		bytes.Contains(body, []byte(spellings[Contest].secret)) || bytes.Contains(body, []byte(`\u`))
}

// token stands in for a secret, and is a string only if the secret is.
func (w *Wire) token(secret value) string {
	plain, quoted := []byte(secret), secret.starts('"')
	if quoted {
		plain = secret.unquote()
	}
	hash := secretHash(sha256.Sum256(plain))
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.tokens == nil {
		w.tokens = map[secretHash]int{}
	}
	if w.tokens[hash] == 0 && len(w.tokens) < maxTokens {
		w.tokens[hash] = len(w.tokens) + 1
	}
	number := uint64(w.tokens[hash])
	if number == 0 {
		number = maphash.Bytes(overflowSeed, hash[:])
	}
	if !quoted {
		return strconv.FormatUint(number, 10)
	}
	return `"secret-` + strconv.FormatUint(number, 10) + `"`
}

// replaceSecrets copies a message, whose body is root, and changes nothing but
// its secrets and its length.
func replaceSecrets(msg []byte, root value, token func(value) string) []byte {
	var out writer
	copied := 0
	var walk func(v value)
	walk = func(v value) {
		for item := range v.items() {
			walk(item)
		}
		for _, m := range v.members(nil) {
			if !isSecret(m.key) || m.value.null() {
				walk(m.value)
				continue
			}
			at := cap(msg) - cap(m.value) // The value is a slice of msg.
			out = append(out, msg[copied:at]...)
			out, copied = out.raw(token(m.value)), at+len(m.value)
		}
	}
	walk(root)
	if copied == 0 {
		return msg
	}
	return seal(append(out, msg[copied:]...), 0)
}

// Same reports whether a live request is the one that was recorded: equal as
// JSON, whatever its password, since a recording holds only a token.
func Same(recorded, live []byte) bool {
	wordA, a, okA := meaning(recorded)
	wordB, b, okB := meaning(live)
	if !okA || !okB {
		return bytes.Equal(recorded, live) || bytes.Equal(recorded, new(Wire).Redact(live))
	}
	return wordA == wordB && reflect.DeepEqual(a, b)
}

func meaning(msg []byte) (word uint32, body map[string]any, ok bool) {
	word, text, whole := Cut(msg)
	root, err := parseBody(text)
	if !whole || err != nil || json.Unmarshal(root, &body) != nil {
		return 0, nil, false
	}
	for key := range body {
		if isSecret([]byte(key)) {
			delete(body, key)
		}
	}
	return word, body, true
}
