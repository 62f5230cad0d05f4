# A service under limits, measured by a client outside them. Needs Debian's
# redis-server and redis-tools.
name: redis
workload:
  kind: command
  service:
    run: [redis-server, --port, 0, --unixsocket, redis.sock, --save, ""]
    ready: [redis-cli, -s, redis.sock, ping]
  run: [redis-benchmark, -s, redis.sock, -t, set, -n, 50000, -c, "{{clients}}", -q]
  metrics:
    requests_per_second: {regex: '([\d.]+) requests per second', direction: higher}
metric: requests_per_second
space:
  cpu: [25%, 50%, 100%]
  clients: [1, 8, 64]
