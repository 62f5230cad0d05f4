# Throughput against concurrency on two engines, interleaved so that the host's
# drift lands on both alike. It needs mariadb-server and postgresql.
name: engines
workload: {kind: tpcc, warehouses: 2}
space:
  server: [mariadbd, postgres]
  connections: [1, 4, 16]
  cpu: [50%]
  buffer_pool: [256MiB]
