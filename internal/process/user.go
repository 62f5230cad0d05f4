package process

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// User is the account that a program runs as. The zero User is root.
type User struct{ UID, GID int }

// LookupUser finds an unprivileged account by name.
func LookupUser(name string) (User, error) {
	account, err := user.Lookup(name)
	if err != nil {
		return User{}, fmt.Errorf("%w; create that account, or name another with --user", err)
	}
	var u User
	if u.UID, err = strconv.Atoi(account.Uid); err != nil {
		return User{}, err
	}
	if u.UID == 0 {
		return User{}, fmt.Errorf("%s is root, and workloads run unprivileged; name another account with --user", name)
	}
	u.GID, err = strconv.Atoi(account.Gid)
	return u, err
}

func (u User) credential() *syscall.Credential {
	if u.UID == os.Geteuid() {
		return nil
	}
	return &syscall.Credential{Uid: uint32(u.UID), Gid: uint32(u.GID)}
}

func (u User) canEnter(dir string) bool {
	var stat syscall.Stat_t
	switch {
	case syscall.Stat(dir, &stat) != nil:
		return false
	case u.UID == 0:
		return true
	case int(stat.Uid) == u.UID:
		return stat.Mode&0o100 != 0
	case int(stat.Gid) == u.GID:
		return stat.Mode&0o010 != 0
	default:
		return stat.Mode&0o001 != 0
	}
}
