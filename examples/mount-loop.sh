#!/bin/sh
# Mounts ./image on ./mnt with an IO scheduler, or undoes that, for fio-filesystems.yaml.
set -eu
scheduler_file() { echo "/sys/block/$(basename "$(findmnt -no SOURCE mnt)")/queue/scheduler"; }

if [ "$1" = mount ]; then
  mkdir mnt
  # The loop device frees itself when it is unmounted.
  mount -o loop image mnt
  chown --reference=. mnt
  sed 's/.*\[\(.*\)\].*/\1/' "$(scheduler_file)" >former-scheduler
  echo "$2" >"$(scheduler_file)"
elif mountpoint -q mnt; then
  cat former-scheduler >"$(scheduler_file)"
  umount mnt
fi
