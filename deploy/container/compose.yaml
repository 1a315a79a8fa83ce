# Plainlink, PostgreSQL and daily backups. Settings go in .env beside this file; see docs/operators/install.md.
x-node: &node
  build:
    context: ../..
    dockerfile: deploy/container/Dockerfile
  env_file: .env
  # A value here wins over env_file, so each setting repeats the one from .env if there is one.
  environment:
    DATABASE_URL: ${DATABASE_URL-postgresql://plainlink_app@database/plainlink}
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    # Requests from a proxy on the host come from the gateway of the network defined below.
    PLAINLINK_TRUSTED_PROXIES: ${PLAINLINK_TRUSTED_PROXIES-172.29.71.0/24}
  tmpfs:
    - /tmp
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped

services:
  plainlink:
    <<: *node
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
    depends_on:
      database-setup:
        condition: service_completed_successfully
    stop_grace_period: 30s

  backup:
    <<: *node
    working_dir: /backups
    # The file is named after the weekday, so each backup replaces the one from a week before.
    # Looking every hour makes up for a backup that failed or fell into a downtime.
    entrypoint:
      - sh
      - -c
      - |
        while true; do
          file=$$(date +%a).jsonl.gz
          [ -n "$$(find . -name "$$file" -mtime -1)" ] || plainlink backup "$$file"
          sleep 3600 || exit
        done
    volumes:
      - data:/data
      - backups:/backups
    depends_on:
      plainlink:
        condition: service_healthy
    healthcheck:
      disable: true

  database:
    image: postgres:15
    environment:
      # This is the superuser. Plainlink connects as plainlink_app, which database.sql makes.
      POSTGRES_USER: plainlink
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
      - socket:/var/run/postgresql
    healthcheck:
      # Check over TCP. While a new volume is set up, a temporary server answers on the Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=plainlink]
      interval: 3s
      retries: 20
    shm_size: 256m
    restart: unless-stopped

  database-setup:
    image: postgres:15
    entrypoint: [psql, -U, plainlink, --single-transaction, -v, ON_ERROR_STOP=1, -f, /database.sql]
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - ./database.sql:/database.sql:ro
      - socket:/var/run/postgresql
    depends_on:
      database:
        condition: service_healthy

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.71.0/24

volumes:
  data:
  database:
  backups:
  socket:
