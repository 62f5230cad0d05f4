// Package daemon claims a data directory and a socket, and serves them.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"harness/internal/api"
	"harness/internal/builtin"
	"harness/internal/campaign"
	"harness/internal/library"
	"harness/internal/store"
	"harness/internal/testbed"
)

// StoreFile is the store's name in the data directory.
const StoreFile = "harness.db"

// Options is harnessd's flags.
type Options struct {
	DataDir, Socket string
	// SocketGroup may use the socket, besides root. It may be empty.
	SocketGroup string
	// User runs servers and workloads.
	User string
	TCP  TCPOptions
	Pool PoolOptions
}

// Run serves until the context ends, then cleans the host. A campaign that was
// running goes on at the next start.
func Run(ctx context.Context, options Options, log *slog.Logger) error {
	if options.Pool.Joins() {
		if options.TCP != (TCPOptions{}) {
			return errors.New("a worker serves no API or page; give --listen and its tokens to the coordinator")
		}
		return runWorker(ctx, options, log)
	}
	lock, err := claimDirectory(options.DataDir)
	if err != nil {
		return err
	}
	defer lock.Close()
	port, err := options.TCP.open()
	if err != nil {
		return err
	}
	if port.Listener != nil {
		defer port.Close()
	}
	s, err := store.Open(filepath.Join(options.DataDir, StoreFile))
	if err != nil {
		return err
	}
	defer s.Close()
	machine, err := testbed.OpenMachine(options.DataDir, options.User)
	if err != nil {
		return err
	}
	if err := builtin.Recover(ctx, machine); err != nil {
		log.Error("an external server is not as it was found", "error", err)
	}
	lib := library.New(s)
	local := campaign.NewLocalHost(machine, lib.Transfers())
	manager, err := campaign.NewManager(s, lib, local, log)
	if err != nil {
		return err
	}
	leave, err := coordinate(ctx, options, manager, log)
	if err != nil {
		return err
	}
	defer leave()
	listener, err := listen(options.Socket, options.SocketGroup)
	if err != nil {
		return err
	}
	socketServer, tcpServer := api.NewServers(api.Backend{Manager: manager, Library: lib, LocalHost: local}, port.tokens, log)
	serving, ctx := errgroup.WithContext(ctx)
	serving.Go(func() error { return serve(ctx, socketServer, listener) })
	log.Info("listening", "socket", options.Socket, "data", machine.Dir())
	if port.Listener != nil {
		serving.Go(func() error { return serve(ctx, tcpServer, port.Listener) })
		log.Info("listening", "url", port.url)
	}
	manager.Run(ctx)
	return serving.Wait()
}

// claimDirectory locks the directory for as long as the returned file is open.
func claimDirectory(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("cannot make the data directory: %w; run harnessd as root, or choose another with --data-dir", err)
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	// A daemon that was just killed holds its lock until its last thread is gone.
	for deadline := time.Now().Add(time.Second); ; time.Sleep(20 * time.Millisecond) {
		err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil || time.Now().After(deadline) {
			break
		}
	}
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = fmt.Errorf("another harnessd is already using %s; stop it, or choose another --data-dir", dir)
	} else if err == nil {
		err = requireOwn(dir)
	}
	if err != nil {
		lock.Close()
		return nil, err
	}
	return lock, nil
}

// requireOwn keeps the daemon from emptying a folder that only shares a name with one of its own.
func requireOwn(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, StoreFile)); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, folder := range testbed.ClearedFolders() {
		if entries, _ := os.ReadDir(filepath.Join(dir, folder)); len(entries) > 0 {
			return fmt.Errorf("%s has no store but a folder %s, which harnessd would empty; remove that folder, or choose another --data-dir", dir, folder)
		}
	}
	return nil
}
