# Memory throughput over size and stride, as in section 3.2 of Iorio's thesis.
# fio reads 4 KiB of a cached, mapped file and skips `gap` bytes. Needs Debian's fio.
name: memory-mountain
workload:
  kind: command
  run: [fio, --name=mountain, --filename=data, --ioengine=mmap, --invalidate=0, --pre_read=1, "--size={{size}}", --bs=4K,
        "--rw=read:{{gap}}", --gtod_reduce=1, --runtime=1, --time_based, --output-format=json]
  metrics:
    bytes_per_second: {json: jobs.0.read.bw_bytes, direction: higher}
hooks:
  before_campaign: [dd, if=/dev/urandom, of=data, bs=1M, count=256]
metric: bytes_per_second
space:
  cpuset: [0]
  size: [256K, 1M, 4M, 16M, 64M, 256M]
  gap: [0, 4K, 12K, 28K]
