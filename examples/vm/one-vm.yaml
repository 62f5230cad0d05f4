# MariaDB in one virtual machine. Build the guest first:
#   scripts/guest /var/lib/harness-guest
name: one-vm
testbed:
  kind: libvirt
  xml: /var/lib/harness-guest/domain.xml
workload: {kind: tpcc, warehouses: 1, connections: 4}
space:
  cpu: [25%, 100%]
  io: [1MiB/s, 16MiB/s]
  buffer_pool: [16MiB, 256MiB]
measure: {warmup: auto, max_warmup: 30s, duration: 30s, repeats: 3}
