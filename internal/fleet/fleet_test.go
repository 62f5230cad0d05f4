package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"harness/internal/fleet/broker"
	"harness/internal/hosttest"
)

func TestAnyChangeBreaksTheSeal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret, order := Secret(rapid.StringN(16, 40, -1).Draw(t, "secret")), Order{Source: rapid.String().Draw(t, "source")}
		sealed, _ := seal(secret, orders, order)
		if opened, _, err := unseal[Order](secret, orders, sealed); err != nil || opened.Source != order.Source {
			t.Fatal(opened, err)
		}
		changed := slices.Clone(sealed)
		changed[rapid.IntRange(0, len(sealed)-1).Draw(t, "byte")] ^= rapid.ByteRange(1, 255).Draw(t, "bits")
		_, _, edited := unseal[Order](secret, orders, changed)
		_, _, moved := unseal[Order](secret, trials, sealed)
		_, _, foreign := unseal[Order](Secret(secret.Token()), orders, sealed)
		if !errors.Is(edited, errForged) || !errors.Is(moved, errForged) || !errors.Is(foreign, errForged) {
			t.Fatal(edited, moved, foreign)
		}
	})
}

func TestWorkerRefusesOrdersThatItCannotTrust(t *testing.T) {
	machine, log, secret := hosttest.Machine(t), slog.New(slog.DiscardHandler), Secret("the-secret-of-this-pool")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	hosttest.Must(t, err)
	listener.Close()
	server, err := broker.Start(broker.Options{Address: listener.Addr().(*net.TCPAddr).AddrPort(), Dir: t.TempDir(), Token: secret.Token()}, log)
	hosttest.Must(t, err)
	defer server.Stop()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	address := Address{URL: server.URL(), Secret: secret}
	c, err := Coordinate(ctx, address, MinLease, func() {}, log)
	hosttest.Must(t, err)
	defer c.Close()
	var working sync.WaitGroup
	defer func() { cancel(); working.Wait() }()
	working.Go(func() { _ = Work(ctx, address, "rack", "a", machine, log) })
	refuses := func(name, says string) {
		t.Helper()
		if c.await(ctx, "rack", func(living []Presence) bool {
			return slices.ContainsFunc(living, func(p Presence) bool {
				return p.Name == name && p.State == Refused && strings.Contains(p.Message, says)
			})
		}) != nil {
			t.Fatalf("no refusal with %q: %+v", says, c.Workers())
		}
	}
	newer, _ := secret.wrap(orders, envelope{protocol + 1, "9.9", json.RawMessage(`{"id": 7}`)})
	forged, _ := seal(Secret("somebody-else's-secret"), orders, Order{ID: "1", Pool: "rack"})
	unknown, _ := seal(secret, orders, Order{ID: "2", Pool: "rack", Source: "novelty: true"})
	for says, order := range map[string][]byte{"harness 9.9 speaks protocol 3": newer, "not signed with this pool's secret": forged, "install the coordinator's release": unknown} {
		_, err := c.orders.Put(ctx, "rack", order)
		hosttest.Must(t, errors.Join(err, c.conn.Publish(orders.of("rack"), nil)))
		refuses("a", says)
	}
	stranger, _ := secret.wrap(presences, envelope{protocol + 1, "9.9", json.RawMessage(`{"id": "x", "name": "newer", "pool": "rack", "state": "idle", "runs": "many"}`)})
	hosttest.Must(t, c.conn.Publish(presences.of("rack"), stranger))
	refuses("newer", "install one release")
}
