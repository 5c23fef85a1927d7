# Lapsewatch beside Hermes in Docker. Merge it into Hermes's own compose file; see docs/running.md.
services:
  hermes:
    image: nousresearch/hermes-agent
    command: gateway run
    # Claims carry the host name, and a container's own changes whenever it is made anew.
    hostname: hermes
    volumes:
      - ~/.hermes:/opt/data
    restart: unless-stopped

  lapsewatch:
    # Hermes's image has Node, and the hermes command that stopping a run needs.
    image: nousresearch/hermes-agent
    # The image's own entrypoint would start a second gateway.
    entrypoint: [node, /opt/lapsewatch/lib/node_modules/lapsewatch/bin/lapsewatch.js, --data-dir, /opt/data/lapsewatch]
    command: [--home, /opt/data, --host, 0.0.0.0]
    # Hermes's user, its pids and its host name: without all three, workers cannot be checked or stopped.
    user: '${HERMES_UID:-10000}:${HERMES_GID:-10000}'
    pid: service:hermes
    hostname: hermes
    volumes:
      # Writable, and at the same path, since Hermes stores absolute ones.
      - ~/.hermes:/opt/data
      - ./lapsewatch:/opt/lapsewatch:ro
    ports:
      - 127.0.0.1:9120:9120
    depends_on: [hermes]
    restart: unless-stopped
