# A compressor's options. Needs Debian's xz-utils. To compress your own data,
# list it under inputs and drop the hook.
name: xz
workload:
  kind: command
  run: [xz, "-{{level}}", {if: extreme, then: --extreme}, "--check={{check}}", --threads=1, --keep, corpus]
hooks:
  before_campaign: [sh, -c, 'head -c 1M /usr/bin/bash > corpus']
space:
  cpu: [25%, 100%]
  memory: [128MiB, 1GiB]
  level: [0, 1, 3, 6, 9]
  extreme: [false, true]
  check: [crc32, sha256]
constraints:
  - level < 9 or memory >= 1024       # level 9 may need 674 MiB
