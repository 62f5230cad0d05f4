# File systems and their settings, as in chapter 5 of Iorio's thesis, on a loop
# device that each trial makes anew. Needs Debian's fio and e2fsprogs.
name: fio-filesystems
workload:
  kind: command
  run: [fio, --name=files, --directory=mnt, --nrfiles=32, --size=16M, --rw=randrw, --bs=8K, --fsync=16,
        --runtime=2, --time_based, --output-format=json]
  inputs: [mount-loop.sh]
  metrics:
    write_iops: {json: jobs.0.write.iops, direction: higher}
hooks:
  before_trial:
    - [truncate, --size=128M, image]
    - [mke2fs, -q, -t, "{{filesystem}}", -b, "{{block_size}}", -I, "{{inode_size}}", image]
    - {root: true, run: [./mount-loop.sh, mount, "{{scheduler}}"]}
  after_trial:
    - {root: true, run: [./mount-loop.sh, unmount]}
metric: write_iops
space:
  filesystem: [ext3, ext4]
  block_size: [1024, 2048, 4096]
  inode_size: [256, 512, 1024]
  scheduler: [none, mq-deadline]
