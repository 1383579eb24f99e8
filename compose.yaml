# PostgreSQL, an API and two workers. Set both variables, then: docker compose up --build
x-sineless: &sineless
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    database:
      condition: service_healthy
  environment:
    SINELESS_DATABASE_URL: postgresql://sineless@database/sineless
    PGPASSWORD: ${POSTGRES_PASSWORD:?set a password for the database}
    SINELESS_API_KEYS: ${SINELESS_API_KEYS:?set owner:key pairs}

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sineless
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sineless]
      interval: 2s
      retries: 30

  api:
    <<: *sineless
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - "8000:8000"

  worker:
    <<: *sineless
    command: [worker]
    healthcheck:
      disable: true  # the image's check asks the API
    deploy:
      replicas: 2

volumes:
  database:
