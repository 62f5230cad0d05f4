name: shop
workload:
  kind: sql
  setup: [shop/schema.sql]
  scripts: [{file: shop/look.sql, weight: 8}, shop/browse.sql, shop/buy.sql]
space:
  server: [mariadbd, postgres]
  cpu: [10%, 40%]
  buffer_pool: [16MiB, 64MiB]
