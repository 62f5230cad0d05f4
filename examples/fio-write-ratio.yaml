# Random IO with a varying share of writes. Needs Debian's fio.
name: fio-write-ratio
workload:
  kind: command
  run: [fio, --name=mix, --filename=data, --direct=1, --rw=randrw, "--rwmixwrite={{write_percent}}", "--bs={{block_size}}",
        --runtime=2, --time_based, "--randseed={{seed}}", --output-format=json]
  metrics:
    read_iops: {json: jobs.0.read.iops, direction: higher}
    write_iops: {json: jobs.0.write.iops, direction: higher}
    read_latency_ns: {json: jobs.0.read.lat_ns.mean, direction: lower}
hooks:
  before_campaign: [dd, if=/dev/urandom, of=data, bs=1M, count=64]
metric: read_iops
space:
  write_percent: [10, 30, 50, 70, 90]
  block_size: [4K, 16K, 64K]
  io: [2MiB/s, 8MiB/s, 32MiB/s]
