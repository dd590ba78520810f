# The example agent on its six bugs. Its model is scripted, so no result says anything about real models.
command: [deno, run, -A, --quiet, agent.ts]
check: [deno, run, --quiet, --no-config, --allow-read, --allow-env=HINDCAST_SCRATCH, check.ts]
repeat: 5
timeout: 2m
tasks:
  - id: cart
  - id: pages
  - id: slug
  - id: ranking
  - id: retries
  - id: months
variants:
  - name: as-is
  - name: read-first
    fix:
      appendSystem: Read a file before you edit it.
