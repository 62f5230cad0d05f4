# Check this file with `harnessctl plan`, and start it with `harnessctl run`.
name: my-host                         # of the campaign, and of the dataset that it fills

workload: {kind: tpcc, warehouses: 1, connections: 8}

space:                                # a resource that is left out is unlimited
  cpu: [25%, 100%]                    # of one core
  io: [8MiB/s, 48MiB/s]               # reads and writes each
  buffer_pool: [16MiB, 64MiB]

measure:                              # these are the defaults
  warmup: auto                        # or a fixed time, such as 15s
  duration: auto                      # until the mean can be trusted, or a fixed time
  repeats: {min: 3, max: 30, precision: 5%}    # or a fixed count

sampling:
  strategy: grid                      # measure every configuration
  # To learn a new machine from an old one's dataset, with few samples:
  # strategy: mapping
  # legacy: old-host                  # a stored dataset, a file, or auto
  # target_error: 10%
  # budget: {samples: 20, time: 2h}
