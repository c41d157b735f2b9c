# The site, two workers, PostgreSQL and Redis, for a proxy on the host. In a .env beside this file, set
# DIARY_SITE_URL, DIARY_SECRET_KEY, POSTGRES_PASSWORD (letters and digits) and the model's settings.
name: diaryai

x-diaryai: &diaryai
  build:
    context: ../..
    dockerfile: docs/deploy/Dockerfile
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://diary:${POSTGRES_PASSWORD:?}@postgres/diary
    REDIS_URL: redis://redis:6379/0
    DIARY_SECRET_KEY: ${DIARY_SECRET_KEY:?}
    DIARY_SITE_URL: ${DIARY_SITE_URL:?}
    FORWARDED_ALLOW_IPS: "*" # The port is open to the host alone.
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *diaryai
    command: start --host 0.0.0.0 --workers 2
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *diaryai
    command: worker
    stop_grace_period: 1m
    deploy:
      replicas: 2

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: diary
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U diary
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", ""] # It holds nothing that would be missed.

volumes:
  data:
  postgres:
