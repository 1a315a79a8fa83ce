# Plainlink and PostgreSQL. Settings go in .env beside this file; see docs/install.md.
services:
  plainlink:
    build:
      context: ../..
      dockerfile: deploy/container/Dockerfile
    env_file: .env
    environment:
      DATABASE_URL: postgresql://plainlink@database/plainlink
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
      # Requests from a proxy on the host come from the gateway of the network defined below.
      PLAINLINK_TRUSTED_PROXIES: 172.29.71.0/24
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
    tmpfs:
      - /tmp
    depends_on:
      database:
        condition: service_healthy
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    stop_grace_period: 30s
    restart: unless-stopped

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: plainlink
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Check over TCP. While a new volume is set up, a temporary server answers on the Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=plainlink]
      interval: 3s
      retries: 20
    shm_size: 256m
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.71.0/24

volumes:
  data:
  database:
