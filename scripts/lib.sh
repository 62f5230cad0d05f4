# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PATH="$PWD/bin:$PATH:/usr/sbin:/sbin"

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

# A script may define before_clean_up, to end what it started itself.
clean_up() {
  if declare -F before_clean_up >/dev/null; then before_clean_up; fi
  if [ -s "$work/harnessd.pid" ]; then
    "${sudo[@]}" kill "$(cat "$work/harnessd.pid")" 2>/dev/null || true
  fi
  wait
  "${sudo[@]}" rm -rf "$work"
}

# start_daemon runs a private harnessd in $work, and points harnessctl at it.
start_daemon() {
  export HARNESS_SOCKET="$work/harness.sock"
  "${sudo[@]}" true
  # shellcheck disable=SC2016 # The inner shell expands them.
  "${sudo[@]}" sh -c 'echo $$ >"$0"; exec "$@"' "$work/harnessd.pid" \
    "$PWD/bin/harnessd" --data-dir "$work/data" --socket "$HARNESS_SOCKET" --socket-group "$(id -gn)" 2>"$work/harnessd.log" &
  until harnessctl list >/dev/null 2>&1; do
    [ -n "$(jobs -r)" ] || { cat "$work/harnessd.log" >&2; exit 1; }
    sleep 0.1
  done
}
