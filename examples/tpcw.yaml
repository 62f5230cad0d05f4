# The Ensemble paper's experiment (section 4.2), scaled to a database of about 60 MiB: the page
# latency of TPC-W's browsing mix under a buffer pool, a storage cache and a disk limit.
# For the paper's figure 1, use workload: {kind: rubis, mix: browsing}.
name: tpcw
workload: {kind: tpcw, mix: browsing}
metric: page_latency_us
space:
  buffer_pool: [8MiB, 16MiB, 24MiB, 32MiB]
  page_cache: [8MiB, 16MiB, 32MiB, 64MiB]
  io: [16MiB/s, 32MiB/s, 64MiB/s]
sampling:
  strategy: ensemble
  templates: two-level-cache.templates
  target_error: 20%
  budget: {time: 15m}
