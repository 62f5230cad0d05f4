package testbed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"harness/internal/actuator"
	"harness/internal/process"
	"harness/internal/quantity"
)

// LogTail is how much of a log or of a program's output is kept with a failure.
const LogTail = 4 * quantity.KiB

// searchPath is the daemon's PATH, and the places that a service's often lacks.
func searchPath() string {
	return strings.TrimPrefix(os.Getenv("PATH")+":/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", ":")
}

// FindProgram looks for a program by name, or checks its absolute path.
func FindProgram(name string) (string, bool) {
	if filepath.IsAbs(name) {
		_, err := exec.LookPath(name)
		return name, err == nil
	}
	for _, dir := range filepath.SplitList(searchPath()) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
			return path, true
		}
	}
	return "", false
}

// Program is something to run. It gets none of the daemon's environment but PATH.
type Program struct {
	// Args begins with a name to look for in PATH, or a path, which may start from Dir.
	Args []string
	Dir  string
	Env  []string
	// Input, if set, is the SHA-256 of the stored input to run, in place of the user's copy that Args names.
	Input string
	// Root runs it as the daemon's own user instead of the unprivileged one.
	Root           bool
	Stdout, Stderr io.Writer
	// Starting, if set, is called just before the program's first instruction.
	Starting func()
	// OwnIPC is as in process.Spec.
	OwnIPC bool
	// ReadOnly and Opens are as in process.Spec. What a program with either mounts, the host does not see.
	ReadOnly string
	Opens    *process.Opens
}

// Launch starts a program in a group.
func (m *Machine) Launch(group *actuator.Cgroup, p Program) (*process.Process, error) {
	spec := process.Spec{
		Path: p.Args[0], Args: p.Args, Dir: p.Dir, User: m.user, Join: group.Add, Stdout: p.Stdout, Stderr: p.Stderr,
		ReadOnly: p.ReadOnly, Opens: p.Opens, OwnIPC: p.OwnIPC,
		Env: append([]string{"PATH=" + searchPath(), "HOME=" + p.Dir, "TMPDIR=" + p.Dir, "LC_ALL=C.UTF-8"}, p.Env...),
	}
	if !strings.Contains(spec.Path, "/") {
		var found bool
		spec.Path, found = FindProgram(spec.Path)
		if !found {
			return nil, MissingProgram(p.Args[0])
		}
	}
	if p.Starting != nil {
		spec.Join = func(pid int) error {
			defer p.Starting()
			return group.Add(pid)
		}
	}
	if p.Root {
		// Root takes no settings from a home that the unprivileged user can write.
		spec.User, spec.Env = process.User{UID: os.Geteuid(), GID: os.Getegid()}, append(spec.Env, "HOME=/root", "TMPDIR=/tmp")
	}
	if p.Input != "" {
		spec.Path = filepath.Join(m.dir, inputsFolder, filepath.Base(p.Input))
	}
	if strings.HasPrefix(p.Dir, m.Scratch()) {
		spec.Reveal = m.Scratch()
	}
	return process.Start(spec)
}

// MissingProgram is the error for a program that FindProgram did not find.
func MissingProgram(name string) error {
	return fmt.Errorf("the program %s was not found on the daemon's machine; install it, or list it under inputs and run it as ./%s", name, filepath.Base(name))
}

// Run runs a program to its end, unlimited, then ends whatever it left
// running. It returns the end of what the program printed, but for what went to p.Stdout.
func (m *Machine) Run(ctx context.Context, p Program) (output string, err error) {
	group, err := m.Group("helper")
	if err != nil {
		return "", err
	}
	printed := process.NewTail(LogTail)
	p.Stdout, p.Stderr = cmp.Or[io.Writer](p.Stdout, printed), printed
	started, err := m.Launch(group, p)
	if err != nil {
		return "", errors.Join(err, group.Remove())
	}
	select {
	case <-ctx.Done():
		err = context.Cause(ctx)
	case <-started.Exited():
	}
	if removeErr := group.Remove(); removeErr != nil {
		return "", removeErr
	}
	err = cmp.Or(err, started.Wait().Err)
	return printed.String(), err
}
