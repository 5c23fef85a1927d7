# Lapsewatch beside Hermes in Docker. Give it after Hermes's own docker-compose.yml; see docs/commands.md.
services:
  # Hermes's service. It has no image here, so if yours has another name Compose refuses, and starts no second gateway.
  gateway:
    environment:
      HERMES_UID: ${HERMES_UID:-10000}
      HERMES_GID: ${HERMES_GID:-10000}

  # It shares only files with the gateway, so it goes on, and alerts, when that container dies.
  lapsewatch:
    # The gateway's own image has Node, and a hermes command that will not migrate the board to another release.
    image: ${HERMES_IMAGE:-hermes-agent}
    pull_policy: never
    # The image's own entrypoint would start a second gateway.
    entrypoint: [node, /opt/lapsewatch/lib/node_modules/lapsewatch/bin/lapsewatch.js, --data-dir, /opt/data/lapsewatch]
    command: [--home, /opt/data, --host, 0.0.0.0]
    init: true
    user: '${HERMES_UID:-10000}:${HERMES_GID:-10000}'
    # Not the gateway's name, or its workers' pids would be looked for among ours.
    hostname: lapsewatch
    environment:
      HOME: /opt/data
    volumes:
      # Writable, and at the same path, since Hermes stores absolute ones.
      - ~/.hermes:/opt/data
      - ./lapsewatch:/opt/lapsewatch:ro
    ports:
      - 127.0.0.1:9120:9120
    restart: unless-stopped
