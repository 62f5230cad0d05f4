package local

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"harness/internal/engine"
	"harness/internal/quantity"
	"harness/internal/testbed"
)

// Rates for estimates, on the cautious side of a small cloud machine's.
const (
	installTime                    = 5 * time.Second
	restoreRate quantity.Bandwidth = 400 << 20
	serverStart                    = 300 * time.Millisecond
)

// questionTimeout bounds a run of a server's program that only prints something.
const questionTimeout = 20 * time.Second

// locate looks in the PATH, and then where an engine's packages put their servers, the newest first.
func locate(engines engine.Table, name string) (string, bool) {
	if path, found := testbed.FindProgram(name); found || strings.Contains(name, "/") {
		return path, found
	}
	var paths []string
	for _, e := range engines {
		for _, pattern := range e.Folders() {
			matches, _ := filepath.Glob(filepath.Join(pattern, name)) // A name that is a bad pattern matches nothing.
			paths = append(paths, matches...)
		}
	}
	if paths == nil {
		return "", false
	}
	return testbed.FindProgram(slices.MaxFunc(paths, func(a, b string) int { return cmp.Compare(versionIn(a), versionIn(b)) }))
}

// versionIn is the first number in a path.
func versionIn(path string) (version float64) {
	_, _ = fmt.Sscanf(path[max(0, strings.IndexAny(path, "0123456789")):], "%f", &version) // A path without one comes last.
	return version
}

// findServer identifies the named program or, for "", the first that is installed.
func findServer(ctx context.Context, site testbed.Site, name string) (engine.Program, error) {
	usual := site.Engines.Programs()
	choices := strings.Join(usual, ", ")
	if name == "" {
		i := slices.IndexFunc(usual, func(name string) bool { _, found := locate(site.Engines, name); return found })
		if i < 0 {
			return engine.Program{}, fmt.Errorf("no database server (%s) was found; install the mariadb-server package, or set testbed.server to a program's path", choices)
		}
		name = usual[i]
	}
	path, found := locate(site.Engines, name)
	if !found {
		return engine.Program{}, fmt.Errorf("there is no server program %s; install it, or give the absolute path of one of %s", name, choices)
	}
	ctx, cancel := context.WithTimeout(ctx, questionTimeout)
	defer cancel()
	var failures error
	for _, e := range site.Engines {
		banner, err := site.Machine.Run(ctx, testbed.Program{Args: append([]string{path}, e.VersionArgs()...), Dir: "/"})
		if release, known := e.Identify(banner); known && err == nil {
			return engine.Program{Engine: e, Release: release, Path: path}, nil
		}
		failures = cmp.Or(failures, err)
	}
	if failures != nil {
		return engine.Program{}, fmt.Errorf("%s --version failed (%w); the server must be one of %s, that an unprivileged user can run", path, failures, choices)
	}
	return engine.Program{}, fmt.Errorf("%s is not a database server that harness knows; give the path of one of %s", path, choices)
}

// checkServers finds each server that the demand names, and what it would refuse.
func (t *localTestbed) checkServers(ctx context.Context) error {
	var releases []string
	var largest quantity.Bytes
	for _, database := range t.demand.Loads() {
		if _, found := t.servers[database.Server]; !found {
			server, err := findServer(ctx, t.Site, database.Server)
			if err != nil {
				return err
			}
			t.servers[database.Server], releases = server, append(releases, server.String())
			if err := t.checkSettings(ctx, database.Server); err != nil {
				return err
			}
		}
		size := t.servers[database.Server].Engine.EmptySize() + database.Data.Size
		largest = max(largest, size)
		if !t.snapshot(database).Exists() {
			t.needs.Disk += size
			t.needs.Setup += installTime + database.Data.LoadTime
		}
	}
	if releases != nil {
		t.needs.Server = strings.Join(releases, " and ")
		t.needs.Disk += largest
		t.needs.Start = time.Duration(float64(largest)/float64(restoreRate)*float64(time.Second)) + serverStart
	}
	return nil
}

func (t *localTestbed) checkSettings(ctx context.Context, name string) error {
	server := t.servers[name]
	least := server.Engine.MinPool(server.Release)
	var sets []engine.Variables
	seen := map[[2]string]bool{}
	for _, database := range t.demand.Databases {
		switch pool := database.Settings.Pool; {
		case database.Server != name:
			continue
		case pool > 0 && pool < least:
			return fmt.Errorf("buffer_pool %v is below this server's minimum of %v; raise that level", pool, least)
		case pool > t.Host.Memory:
			return fmt.Errorf("buffer_pool %v is more than this host's %v of memory; lower that level", pool, t.Host.Memory)
		}
		for variable, value := range database.Settings.Variables {
			if key := [2]string{variable, value.Typed}; !seen[key] {
				seen[key], sets = true, append(sets, engine.Variables{variable: value})
			}
		}
	}
	if sets == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, questionTimeout)
	defer cancel()
	// The exit status says little: it is 0 after some refusals, and not 0 for want of a data directory.
	output, _ := t.Machine.Run(ctx, testbed.Program{Args: server.Engine.CheckArgs(server, sets), Dir: "/", Stdout: io.Discard})
	if refusal, refused := server.Engine.Refusal(output); refused {
		return fmt.Errorf("%v refuses a server variable: %s; spell names and values as that server shows them", server.Release, refusal)
	}
	return nil
}

// examine finds each engine's server.
func examine(ctx context.Context, site testbed.Site) []testbed.Check {
	var found []string
	var missing error
	for _, e := range site.Engines {
		only := site
		only.Engines = engine.Table{e}
		server, err := findServer(ctx, only, "")
		if err == nil {
			found = append(found, server.String()+" at "+server.Path)
		}
		missing = cmp.Or(missing, err)
	}
	check := testbed.Check{Name: "database server", Detail: strings.Join(found, ", and ")}
	if found == nil {
		check.Err = missing
	}
	return []testbed.Check{check}
}
