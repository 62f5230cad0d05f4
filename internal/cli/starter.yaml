# Check this file with `harnessctl plan`, and start it with `harnessctl run`.
name: my-host                         # of the campaign, and of the dataset that it fills

workload: {kind: tpcc, warehouses: 1, connections: 8}

space:                                # a resource that is left out is unlimited
  cpu: [25%, 50%, 100%]               # of one core
  io: [48MiB/s, 96MiB/s]              # reads and writes each; at a few MiB/s a trial takes minutes
  buffer_pool: [16MiB, 64MiB]

measure:                              # these are the defaults
  warmup: auto                        # or a fixed time, such as 15s
  duration: auto                      # until the mean can be trusted, or a fixed time
  # The model chooses which runs to repeat, unless you give a count or a rule:
  # repeats: {min: 3, max: 30, precision: 5%}

sampling:
  strategy: mapping                   # a model chooses each run; grid repeats every configuration
  budget: {time: 12m}                 # it ends sooner once every configuration has a sample
  # To learn a new machine from an old one's dataset, with few runs:
  # legacy: old-host                  # a stored dataset, a file, or auto
  # target_error: 10%
