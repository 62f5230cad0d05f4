# An encoder's options, as in chapter 6 of Iorio's thesis. Needs Debian's x264.
# To encode your own clip, list it under inputs and drop the hook.
name: x264
workload:
  kind: command
  run:
    - x264
    - --rc-lookahead={{lookahead}}
    - --ref={{references}}
    - {if: deblock, else: --no-deblock}
    - {if: mbtree, else: --no-mbtree}
    - --input-res=352x288
    - --output=out.264
    - clip.yuv
  metrics:
    fps: {regex: 'encoded \d+ frames, ([\d.]+) fps', direction: higher}
hooks:
  before_campaign: [sh, -c, 'seq 2000000 | head -c 9123840 > clip.yuv']    # 60 frames
metric: fps
space:
  cpu: [50%, 100%]
  lookahead: [20, 40, 60]
  references: [1, 3, 5]
  deblock: [false, true]
  mbtree: [false, true]
