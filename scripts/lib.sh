# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PATH="$PWD/bin:$PATH:/usr/sbin:/sbin"
# Packages are built so, and the tests then share with them what is compiled.
GOFLAGS="$(go env GOFLAGS 2>/dev/null || true) -trimpath"
export GOFLAGS

sudo=()
[ "$(id -u)" = 0 ] || sudo=(sudo)

say() { printf '\n== %s\n' "$*" >&2; }

# need PROGRAM=PACKAGE... installs the Debian packages whose programs are missing.
need() {
  local pair missing=()
  for pair; do
    command -v "${pair%%=*}" >/dev/null || read -ra missing <<<"${missing[*]} ${pair#*=}"
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# make_work sets $work to a new folder that is removed on any way out. It is
# under /var/tmp, because /tmp is often in memory and has no disk to throttle.
make_work() {
  work=$(mktemp -d /var/tmp/harness.XXXXXX)
  chmod 755 "$work"
  trap clean_up EXIT
  trap 'exit 130' INT TERM
}

# spawn NAME COMMAND... runs a server as root until the script ends, with its id and its log in $work.
spawned=()
declare -A job_of
spawn() {
  "${sudo[@]}" true
  # shellcheck disable=SC2016 # The inner shell expands them.
  "${sudo[@]}" ${sudo:+--preserve-env=LIBVIRT_DEFAULT_URI} sh -c 'echo $$ >"$0"; exec "$@"' "$work/$1.pid" "${@:2}" 2>"$work/$1.log" &
  spawned+=("$1") job_of[$1]=$!
}

# stop NAME ends the server that was spawned last.
stop() {
  "${sudo[@]}" kill "$(cat "$work/$1.pid")" 2>/dev/null || true
  wait "${job_of[$1]}" || true
  unset 'spawned[-1]'
}

# A script may define before_clean_up, to end what it started itself.
clean_up() {
  if declare -F before_clean_up >/dev/null; then before_clean_up; fi
  # The last to start is the first to stop, since it may depend on the others.
  while [ ${#spawned[@]} -gt 0 ]; do stop "${spawned[-1]}"; done
  wait
  "${sudo[@]}" rm -rf "$work"
}

# start_daemon runs a private harnessd in $work, and points harnessctl at it. Arguments go to harnessd.
# shellcheck disable=SC2120 # Most scripts have none.
start_daemon() {
  unset HARNESS_URL HARNESS_BROKER
  export HARNESS_SOCKET="$work/harness.sock"
  spawn harnessd "$(command -v harnessd)" --data-dir "$work/data" --socket "$HARNESS_SOCKET" --socket-group "$(id -gn)" "$@"
  until harnessctl list >/dev/null 2>&1; do
    [ -d "/proc/$!" ] || { cat "$work/harnessd.log" >&2; exit 1; }
    sleep 0.1
  done
}

# What virtual machines need.
libvirt_needs=(qemu-system-x86_64=qemu-system-x86 qemu-img=qemu-utils libvirtd=libvirt-daemon-system unshare=util-linux tini=tini)
need_libvirt() { need "${libvirt_needs[@]}"; }

# start_libvirt runs a private libvirtd in $work, for the daemon that is started next.
start_libvirt() {
  spawn libvirtd scripts/libvirtd "$work/libvirt"
  export LIBVIRT_DEFAULT_URI="qemu:///system?socket=$work/libvirt/run/libvirt-sock"
  until [ -S "$work/libvirt/run/libvirt-sock" ]; do
    [ -d "/proc/$!" ] || { cat "$work/libvirtd.log" >&2; exit 1; }
    sleep 0.1
  done
}

# make_secret writes a pool's secret to $work/secret, and picks a $broker address on loopback that nothing listens on.
make_secret() {
  (umask 077 && head -c 24 /dev/urandom | base64 >"$work/secret")
  until broker=127.0.0.1:$((20000 + RANDOM % 10000)) && ! grep -qi ":$(printf %04x "${broker#*:}") " /proc/net/tcp; do :; done
}

# start_worker POOL NAME runs a worker of the private daemon's broker, and waits until it has joined.
start_worker() {
  spawn "$2" "$PWD/bin/harnessd" --data-dir "$work/$2" --join "$1" --worker-name "$2" --broker "nats://$broker" --pool-secret-file "$work/secret"
  until harnessctl workers --format csv | grep "^$2," >/dev/null; do
    [ -d "/proc/$!" ] || { cat "$work/$2.log" >&2; exit 1; }
    sleep 0.1
  done
}
