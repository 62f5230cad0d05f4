# The layout of Iorio's thesis: the database in one virtual machine, with its
# files on a second over NFS. Build the guest, which plays both parts, first:
#   scripts/guest /var/lib/harness-guest
name: two-vms
testbed:
  kind: libvirt
  xml: /var/lib/harness-guest/domain.xml
  domains:
    db:
      cmdline: console=ttyS0 quiet panic=-1 no_timer_check nfs=storage
    storage:
      cmdline: console=ttyS0 quiet panic=-1 no_timer_check nfs=serve
      # What the guest does not need itself is a read cache in front of its disk.
      memory: 160MiB
workload: {kind: tpcc, warehouses: 1, connections: 4}
space:
  db.cpu: [25%, 100%]
  storage.io: [512KiB/s, 16MiB/s]
  buffer_pool: [32MiB]
measure: {warmup: 10s, duration: 20s, repeats: 4}
