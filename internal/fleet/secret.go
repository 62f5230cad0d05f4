package fleet

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"harness/internal/version"
)

// Secret is what a coordinator and its workers share. It never crosses the
// network: it signs every message, so that not even the broker can hand a worker a program.
type Secret []byte

func (s Secret) sign(t topic, data []byte) []byte {
	mac := hmac.New(sha256.New, s)
	mac.Write([]byte(t + "\x00"))
	mac.Write(data)
	return mac.Sum(nil)
}

// Token opens the built-in broker, and does not give the secret away.
func (s Secret) Token() string { return hex.EncodeToString(s.sign("broker", nil)) }

// An envelope has the same form in every protocol. On the wire, its signature comes first.
type envelope struct {
	Protocol int             `json:"protocol"`
	Version  string          `json:"version"`
	Body     json.RawMessage `json:"body"`
}

var errForged = errors.New("a message is not signed with this pool's secret; give every host the same --pool-secret-file")

// incompatible is a sound message from another release.
type incompatible envelope

func (e incompatible) Error() string {
	return fmt.Sprintf("harness %s speaks protocol %d, and harness %s protocol %d; install one release on the coordinator and its workers",
		e.Version, e.Protocol, version.String(), protocol)
}

func seal[T any](s Secret, t topic, body T) ([]byte, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return s.wrap(t, envelope{protocol, version.String(), encoded})
}

func (s Secret) wrap(t topic, e envelope) ([]byte, error) {
	data, err := json.Marshal(e)
	return append(s.sign(t, data), data...), err
}

// unseal returns the sender's version too. With an incompatible error, the body is as much as could be read.
func unseal[T any](s Secret, t topic, message []byte) (body T, sender string, err error) {
	if len(message) < sha256.Size || !hmac.Equal(message[:sha256.Size], s.sign(t, message[sha256.Size:])) {
		return body, "", errForged
	}
	var e envelope
	if err := json.Unmarshal(message[sha256.Size:], &e); err != nil {
		return body, "", err
	}
	err = json.Unmarshal(e.Body, &body)
	if e.Protocol != protocol {
		err = incompatible(e)
	}
	return body, e.Version, err
}
