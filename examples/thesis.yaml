# The protocol of Iorio's thesis (section 4.2.4): 252 configurations of 30 runs,
# about 18 days. Its pools of 1, 2 and 4 MB are below what servers accept today,
# and 6 MiB stands in for them.
name: thesis
workload: {kind: tpcc, warehouses: 10, connections: 10}
space:
  cpu: [10%, 25%, 50%, 100%]
  io: [1MiB/s, 2MiB/s, 4MiB/s, 8MiB/s, 16MiB/s, 32MiB/s, 48MiB/s]
  buffer_pool: [6MiB, 8MiB, 16MiB, 32MiB, 64MiB, 128MiB, 256MiB, 512MiB, 1024MiB]
measure:
  warmup: 15s
  duration: 3m
  repeats: 30
