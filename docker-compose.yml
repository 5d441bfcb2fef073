# Every service in a container of its own: see docs/deploy.md.
#   deploy/env.sh && docker compose up --build --wait
#
# The cluster tests run qamesh's services from this file, as processes. So their settings
# all stay in command and environment, and their variables are ${X}, ${X:-y} or ${X:?y}, unnested.
name: qamesh

x-settings:
  common: &common
    QAMESH_NATS_URL: nats://qamesh:${NATS_PASSWORD:?run deploy/env.sh}@nats:4222
    QAMESH_REDIS_URL: redis://:${REDIS_PASSWORD:?run deploy/env.sh}@redis:6379/0
    QAMESH_RPC_TOKEN: ${QAMESH_RPC_TOKEN:?run deploy/env.sh}
    QAMESH_LISTEN: 0.0.0.0:7000
    # It asks for no password, so it is on loopback until something scrapes it.
    QAMESH_OPS_LISTEN: ${OPS_HOST:-127.0.0.1}:9090
    QAMESH_DATA_DIR: /data
    QAMESH_DRAIN: 20s
    QAMESH_LOG_LEVEL: ${QAMESH_LOG_LEVEL:-warn}
    OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
    OTEL_EXPORTER_OTLP_PROTOCOL: http/protobuf
  database: &database
    QAMESH_DATABASE_URL: postgres://qamesh:${POSTGRES_PASSWORD:?run deploy/env.sh}@postgres:5432/qamesh?sslmode=disable
  s3-keys: &s3-keys
    AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?run deploy/env.sh}
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run deploy/env.sh}
  s3: &s3
    <<: *s3-keys
    AWS_REGION: us-east-1
    QAMESH_S3_URL: s3://qamesh
    QAMESH_S3_ENDPOINT: http://s3:8333
  sealing: &sealing
    QAMESH_SEALING_KEY: ${QAMESH_SEALING_KEY:?run deploy/env.sh}
  model-names: &model-names
    QAMESH_MODEL: ${QAMESH_MODEL:-}
    QAMESH_VISION_MODEL: ${QAMESH_VISION_MODEL:-}
    QAMESH_MODEL_URL: ${QAMESH_MODEL_URL:-}
    QAMESH_VISION_MODEL_URL: ${QAMESH_VISION_MODEL_URL:-}
  models: &models
    <<: *model-names
    ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    CEREBRAS_API_KEY: ${CEREBRAS_API_KEY:-}
    GEMINI_API_KEY: ${GEMINI_API_KEY:-}
  # A generator's files and answers go by way of S3, and each task holds them in memory.
  generating: &generating
    <<: [*common, *s3]
    QAMESH_WORKERS: "4"

x-container: &container
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # It rotates.

x-check: &check {interval: 5s, timeout: 5s, retries: 6, start_period: 1m}

# No depends_on: a service waits for its edges by itself.
x-service: &service
  <<: *container
  build: {context: ., dockerfile: deploy/Dockerfile, target: slim}
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  volumes: [/data]
  # A replica may advertise any address that it has, so its callers must be on all its networks.
  networks: [default, traces]
  extra_hosts: ["host.docker.internal:host-gateway"]
  stop_grace_period: 50s
  healthcheck:
    <<: *check
    test: [CMD, wget, -qO-, --no-proxy, --content-on-error, "http://127.0.0.1:9090/readyz"]

x-agent: &agent
  <<: *service
  environment: {<<: [*common, *models]}

x-generator: &generator
  <<: *service
  environment: {<<: [*generating, *models]}

services:
  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      <<: [*common, *database, *s3, *sealing, *model-names]
      QAMESH_LISTEN: 0.0.0.0:8080
      QAMESH_PUBLIC_URL: ${QAMESH_PUBLIC_URL:-http://127.0.0.1:8080}
      QAMESH_S3_PUBLIC_URL: ${QAMESH_S3_PUBLIC_URL:-http://127.0.0.1:8333}
      QAMESH_ENCRYPTION_KEYS: ${QAMESH_ENCRYPTION_KEYS:?run deploy/env.sh}
      QAMESH_ADMIN_EMAIL: ${QAMESH_ADMIN_EMAIL:-admin@localhost}
      QAMESH_ADMIN_PASSWORD: ${QAMESH_ADMIN_PASSWORD:?run deploy/env.sh}
    networks: [default, traces, database]
    ports: ["127.0.0.1:8080:8080"]

  coordinator:
    <<: *service
    command: [serve, coordinator]
    environment: {<<: [*common, *database, *s3]}
    networks: [default, traces, database]

  browser-host:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, target: browser}
    command: [serve, browser-host]
    environment:
      <<: [*common, *s3, *sealing]
      QAMESH_WORKERS: ${BROWSER_SLOTS:-2}
      QAMESH_GRID_URL: ${QAMESH_GRID_URL:-}
      QAMESH_CDP_URL: ${QAMESH_CDP_URL:-}
      QAMESH_SANDBOX_URL: ${QAMESH_SANDBOX_URL:-}
      SANDBOX_API_KEY: ${SANDBOX_API_KEY:-}
      # Its pages cannot move to another host, so it finishes its flows.
      QAMESH_DRAIN: 5m
    stop_grace_period: 5m30s

  interpretation: {<<: *agent, command: [serve, interpretation]}
  navigation: {<<: *agent, command: [serve, navigation], environment: *common}
  discovery: {<<: *agent, command: [serve, discovery]}
  healing: {<<: *agent, command: [serve, healing]}
  verification: {<<: *agent, command: [serve, verification], environment: {<<: [*common, *models, *s3]}}
  rca: {<<: *agent, command: [serve, rca]}
  testgen: {<<: *generator, command: [serve, testgen]}
  ticket: {<<: *generator, command: [serve, ticket], environment: {<<: [*generating, *sealing]}}
  figma: {<<: *generator, command: [serve, figma], environment: {<<: [*generating, *models, *sealing]}}
  apispec: {<<: *generator, command: [serve, apispec]}
  codegen: {<<: *generator, command: [serve, codegen], environment: *generating}
  performance: {<<: *generator, command: [serve, performance]}
  video:
    <<: *generator
    # That image has ffmpeg.
    build: {context: ., dockerfile: deploy/Dockerfile, target: browser}
    command: [serve, video]

  nats:
    <<: *container
    image: nats:2.15.3-alpine
    command: [nats-server, --config, /etc/nats/compose.conf]
    environment:
      # NATS parses the value: unquoted, one that starts with a digit can be taken for a number.
      NATS_PASSWORD: '"${NATS_PASSWORD:?run deploy/env.sh}"'
    volumes: ["nats:/data", "./deploy/nats/compose.conf:/etc/nats/compose.conf:ro"]
    stop_grace_period: 30s
    healthcheck:
      <<: *check
      test: [CMD, wget, -qO-, -Y, "off", "http://127.0.0.1:8222/healthz"]

  postgres:
    <<: *container
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: qamesh
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/env.sh}
    networks: [database]
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    stop_grace_period: 1m
    healthcheck:
      <<: *check
      # Over TCP, since the server that first sets up the database answers on the socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, qamesh]

  # Nothing in it needs to outlast a restart.
  redis:
    <<: *container
    image: redis:8.2-alpine
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?run deploy/env.sh}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run deploy/env.sh}
    healthcheck:
      <<: *check
      test: [CMD, redis-cli, -e, ping]

  s3:
    <<: *container
    image: chrislusf/seaweedfs:4.09
    command:
      - server
      - -s3
      # The master, the filer and the volume server would hand any file to anyone.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -s3.iam=false
      # The image would set aside gigabytes for an empty bucket.
      - -master.volumePreallocate=false
      - -volume.preStopSeconds=0
    environment: *s3-keys
    ports: ["127.0.0.1:8333:8333"] # for links to evidence
    volumes: ["s3:/data"]
    stop_grace_period: 1m
    healthcheck:
      <<: *check
      test: [CMD, wget, -qO-, -Y, "off", "http://127.0.0.1:8333/healthz"]

  # It keeps the latest traces, in memory.
  jaeger:
    <<: *container
    image: jaegertracing/jaeger:2.13.0
    command:
      - --set=receivers.otlp.protocols.http.endpoint=0.0.0.0:4318
      - --set=extensions.jaeger_query.http.endpoint=jaeger-viewer:16686
      - --set=extensions.jaeger_query.grpc.endpoint=127.0.0.1:16685
      - --set=extensions.jaeger_storage.backends.some_storage.memory.max_traces=5000
    environment:
      JAEGER_LISTEN_HOST: 127.0.0.1
    networks:
      traces:
      viewer: {aliases: [jaeger-viewer]}
    ports: ["127.0.0.1:16686:16686"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -qO-, -Y, "off", "http://127.0.0.1:13133/status"]

# Browser hosts are on neither the database's network nor that of Jaeger's viewer, which asks for no password.
networks:
  database: {internal: true}
  # Being internal also makes Docker publish Jaeger's port from the viewer network.
  traces: {internal: true}
  viewer:

volumes:
  nats:
  postgres:
  s3:
