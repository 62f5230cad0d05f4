# The Ensemble paper's memory hierarchy: a buffer pool above a storage cache,
# which here is the page cache, capped by the cgroup.
name: two-level-cache
workload: {kind: tpcc, warehouses: 2}
metric: page_latency_us
space:
  buffer_pool: [16MiB, 32MiB, 64MiB]
  page_cache: [32MiB, 64MiB, 128MiB]
  io: [16MiB/s, 48MiB/s]
