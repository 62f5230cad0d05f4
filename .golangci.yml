version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - misspell
    - nilerr
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    # The directions of import. depguard sees only direct imports, so a rule
    # for a package also covers the packages that it may import.
    depguard:
      rules:
        leaves:
          list-mode: lax
          files: ["**/internal/{record,dataset,quantity,cause,suggest,textfile,table}/*.go", "!$test"]
          allow: [harness/internal/cause$, harness/internal/dataset$, harness/internal/quantity$, harness/internal/textfile$]
          deny:
            - {pkg: harness/, desc: "a leaf imports only other leaves"}
        store:
          list-mode: lax
          files: ["**/internal/{store,sketch}/*.go", "!$test"]
          allow: [harness/internal/dataset$, harness/internal/quantity$, harness/internal/record$, harness/internal/sketch$]
          deny:
            - {pkg: harness/, desc: "the store depends only on the leaves"}
        no-drivers:
          list-mode: lax
          files: ["**/internal/{store,sketch,record,dataset,quantity}/*.go", "!$test"]
          deny:
            - {pkg: github.com/go-sql-driver/, desc: &no-drivers "stored facts depend on no database driver, libvirt or cgroups"}
            - {pkg: github.com/jackc/, desc: *no-drivers}
            - {pkg: github.com/digitalocean/go-libvirt, desc: *no-drivers}
            - {pkg: github.com/containerd/cgroups, desc: *no-drivers}
        pure:
          list-mode: lax
          files: ["**/internal/{results,schedule,steady,outlier,modeling}/**", "!$test"]
          allow:
            - harness/internal/cause$
            - harness/internal/dataset$
            - harness/internal/modeling
            - harness/internal/outlier$
            - harness/internal/quantity$
            - harness/internal/record$
            - harness/internal/results$
            - harness/internal/steady$
            - harness/internal/suggest$
            - harness/internal/textfile$
          deny:
            - {pkg: harness/, desc: "a pure package takes plain values, and knows no store, campaign, trial or testbed"}
        below-campaign:
          list-mode: lax
          files: ["**/internal/**", "!**/internal/{api,cli,daemon,live}/*.go", "!$test"]
          deny:
            - {pkg: harness/internal/campaign$, desc: &below-campaign "only api, cli, daemon and live depend on campaign; use library or results"}
            - {pkg: harness/internal/api$, desc: *below-campaign}
            - {pkg: harness/internal/cli$, desc: *below-campaign}
            - {pkg: harness/internal/daemon$, desc: *below-campaign}
            - {pkg: harness/internal/live$, desc: *below-campaign}
        kinds:
          list-mode: lax
          files: ["$all", "!**/internal/builtin/*.go", "!$test"]
          deny:
            - {pkg: harness/internal/engine/, desc: &kinds "only builtin names a kind; use the interfaces of engine, testbed and workload"}
            - {pkg: harness/internal/testbed/, desc: *kinds}
            - {pkg: harness/internal/workload/, desc: *kinds}
        tpcc:
          list-mode: lax
          files: ["$all", "!**/internal/{builtin,cli}/*.go", "!$test"]
          deny:
            - {pkg: harness/internal/tpcc$, desc: *kinds}
    exhaustive:
      default-signifies-exhaustive: true
  exclusions:
    presets:
      # Printing to a terminal and closing what was only read.
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
