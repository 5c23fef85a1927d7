# Give it after compose.yml to let Lapsewatch check and stop workers. Lapsewatch then dies with Hermes's container,
# and only alerts.dead_man_url can tell you so. See docs/commands.md.
services:
  gateway:
    # Claims carry the host name, and a container's own changes whenever it is made anew.
    hostname: hermes

  lapsewatch:
    hostname: hermes
    pid: service:gateway
    depends_on:
      gateway: { condition: service_started, restart: true }
