package testbed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"harness/internal/dataset"
	"harness/internal/quantity"
)

// Flavor is a family of servers.
type Flavor string

// The two families.
const (
	MariaDB Flavor = "MariaDB"
	MySQL   Flavor = "MySQL"
)

// Server is a database server's program.
type Server struct {
	Path    string
	Flavor  Flavor
	Version string
}

func (s Server) String() string { return string(s.Flavor) + " " + s.Version }

var versionPattern = regexp.MustCompile(`\bVer (\d+\.\d+\S*)`)

// FindServer identifies the named program or, for "", the one that is installed.
func (m *Machine) FindServer(ctx context.Context, name string) (Server, error) {
	path, found := FindProgram(name)
	if name != "" && !found {
		return Server{}, fmt.Errorf("there is no server program %s; set testbed.server to the absolute path of mariadbd or mysqld", name)
	}
	for _, usual := range []string{"mariadbd", "mysqld"} {
		if !found {
			path, found = FindProgram(usual)
		}
	}
	if !found {
		return Server{}, errors.New("no mariadbd or mysqld was found; install the mariadb-server package, or set testbed.server to the program's path")
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	banner, err := m.Run(ctx, Program{Args: []string{path, "--no-defaults", "--version"}, Dir: "/"})
	if err != nil {
		return Server{}, fmt.Errorf("%s --version failed (%w); the server must be a mariadbd or mysqld that an unprivileged user can run", path, err)
	}
	version := versionPattern.FindStringSubmatch(banner)
	if version == nil {
		return Server{}, fmt.Errorf("%s is neither MariaDB nor MySQL; set testbed.server to the path of mariadbd or mysqld", path)
	}
	return identify(path, banner, version[1]), nil
}

func identify(path, banner, version string) Server {
	if strings.Contains(banner, "MariaDB") {
		return Server{path, MariaDB, strings.Replace(version, "-MariaDB", "", 1)}
	}
	return Server{path, MySQL, version}
}

// MinPool is the smallest buffer pool that the server starts with, at 16 KiB a page.
func (s Server) MinPool() quantity.Bytes {
	if s.Flavor == MySQL {
		return 5 * quantity.MiB
	}
	return 6 * quantity.MiB
}

// Settings is how a server is started.
type Settings struct {
	// Pool is 0 for the server's default.
	Pool quantity.Bytes
	// Buffered sends data files through the page cache instead of using O_DIRECT.
	Buffered    bool
	Connections int
	Variables   map[string]dataset.Value
}

// installArgs makes an empty data directory whose root account has no password.
// Only the socket in that private directory leads to it.
func (s Server) installArgs(dataDir string, variables map[string]dataset.Value) ([]string, error) {
	if s.Flavor == MySQL {
		return append([]string{s.Path, "--no-defaults", "--initialize-insecure", "--datadir=" + dataDir}, variableFlags(variables)...), nil
	}
	base := filepath.Dir(filepath.Dir(s.Path))
	for _, candidate := range []string{base + "/bin/mariadb-install-db", base + "/scripts/mariadb-install-db", "mariadb-install-db"} {
		if installer, found := FindProgram(candidate); found {
			// The installer is a shell script that splits a path with spaces, so it gets one without.
			// Unless forced, it also gives up on a host that cannot look up its own name.
			return append([]string{installer, "--no-defaults", "--datadir=./", "--auth-root-authentication-method=normal", "--skip-test-db", "--force"}, variableFlags(variables)...), nil
		}
	}
	return nil, errors.New("mariadb-install-db was not found; install the mariadb-server package")
}

// socketName is relative to the data directory, whose path may be too long for a socket.
const socketName = "server.sock"

func (s Server) args(dataDir string, settings Settings) []string {
	args := []string{s.Path, "--no-defaults", "--datadir=" + dataDir, "--socket=" + socketName, "--pid-file=server.pid", "--skip-networking"}
	if s.Flavor == MySQL {
		args = append(args, "--mysqlx=OFF")
		if settings.Pool > 0 {
			args = append(args, "--innodb-buffer-pool-instances=1", fmt.Sprint("--innodb-buffer-pool-chunk-size=", int64(poolChunk(settings.Pool))))
		}
	}
	return append(args, settings.flags()...)
}

func (s Settings) maxConnections() int {
	const spare = 20
	return s.Connections + spare
}

// flags are those that both flavors take.
func (s Settings) flags() []string {
	flushMethod := "O_DIRECT"
	if s.Buffered {
		flushMethod = "fsync"
	}
	flags := []string{
		"--skip-log-bin", "--local-infile=ON", "--innodb-flush-method=" + flushMethod, "--max-connections=" + strconv.Itoa(s.maxConnections()),
		// A pool saved by one run would warm the next.
		"--innodb-buffer-pool-load-at-startup=OFF", "--innodb-buffer-pool-dump-at-shutdown=OFF",
		// It is on from MariaDB 11.6.2, where it fails every Payment that waits for its warehouse.
		"--loose-innodb-snapshot-isolation=OFF",
	}
	if s.Pool > 0 {
		flags = append(flags, fmt.Sprint("--innodb-buffer-pool-size=", int64(s.Pool)))
	}
	return append(flags, variableFlags(s.Variables)...)
}

// optionFile is the flags in the form of a my.cnf.
func (s Settings) optionFile() string {
	text, escape := "[mysqld]\n", strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, flag := range s.flags() {
		name, value, valued := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		if text += name; valued {
			text += `="` + escape.Replace(value) + `"`
		}
		text += "\n"
	}
	return text
}

// poolChunk picks a chunk that divides the pool, because MySQL rounds a pool up to whole chunks.
func poolChunk(pool quantity.Bytes) quantity.Bytes {
	chunk := 128 * quantity.MiB
	for chunk > quantity.MiB && pool%chunk != 0 {
		chunk -= quantity.MiB
	}
	return chunk
}

func variableFlags(variables map[string]dataset.Value) []string {
	var flags []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		flags = append(flags, "--"+name+"="+spell(variables[name]))
	}
	return flags
}

// spell writes a value as the server shows it.
func spell(value dataset.Value) string {
	if value.Kind() == dataset.Boolean {
		return map[float64]string{0: "OFF", 1: "ON"}[value.Float()]
	}
	return value.String()
}

// poolTolerance allows for a server that keeps its own books inside the pool.
const poolTolerance = 0.02

// Check compares the settings with the variables that a running server
// reports, since a server adjusts a value that it dislikes with only a warning.
func (s Settings) Check(held map[string]string) error {
	if pool := EffectivePool(held); s.Pool > 0 && float64(max(pool-s.Pool, s.Pool-pool)) > poolTolerance*float64(s.Pool) {
		return fmt.Errorf("the server made buffer_pool %v into %v; use a size that it keeps", s.Pool, pool)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Variables)) {
		wanted := s.Variables[name]
		got, known := held[name]
		if !known && name == "transaction_isolation" {
			// Before MariaDB 11.1 the option has this name and the variable another.
			got, known = held["tx_isolation"]
		}
		if !known {
			return fmt.Errorf("the server has no variable %s to read back; spell it as SHOW VARIABLES does", name)
		}
		number, err := strconv.ParseFloat(strings.NewReplacer("OFF", "0", "ON", "1").Replace(got), 64)
		sameNumber := err == nil && wanted.Kind() != dataset.Categorical && number == wanted.Float()
		if !sameNumber && !strings.EqualFold(got, spell(wanted)) {
			return fmt.Errorf("the server made %s=%s into %s; use a value that it keeps", name, spell(wanted), got)
		}
	}
	return nil
}

// EffectivePool reads the pool's size from a server's variables.
func EffectivePool(held map[string]string) quantity.Bytes {
	size, _ := strconv.ParseInt(held["innodb_buffer_pool_size"], 10, 64) // Zero fails any comparison.
	return quantity.Bytes(size)
}

// UsesDirectIO says whether a server's variables have it bypass the page cache for data files.
func UsesDirectIO(held map[string]string) bool {
	// From MariaDB 11 this variable decides, and the flush method is only an old way to set it.
	if buffering, known := held["innodb_data_file_buffering"]; known {
		return buffering == "OFF"
	}
	return strings.HasPrefix(held["innodb_flush_method"], "O_DIRECT")
}
