# Learns the surface of thesis.yaml on another machine, from few samples. Bring
# the old machine's dataset over first:
#
#   old$ harnessctl export thesis --format csv > thesis.csv
#   new$ harnessctl import thesis.csv --name thesis
name: new-host
workload: {kind: tpcc, warehouses: 10, connections: 10}
space:
  cpu: [10%, 25%, 50%, 100%]
  io: [1MiB/s, 2MiB/s, 4MiB/s, 8MiB/s, 16MiB/s, 32MiB/s, 48MiB/s]
  buffer_pool: [6MiB, 8MiB, 16MiB, 32MiB, 64MiB, 128MiB, 256MiB, 512MiB, 1024MiB]
measure:
  warmup: 15s                         # as the legacy data was measured
  duration: 3m
  repeats: {min: 3, max: 10, precision: 5%}
sampling:
  strategy: mapping
  legacy: thesis
  target_error: 10%
  budget: {samples: 30, time: 12h}
