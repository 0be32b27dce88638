# PostgreSQL, Temporal and its UI, the manager and one agent. docs/deploy.md says what goes in .env.
name: agentkit

x-agentkit: &agentkit # Engines and tools leave orphans, which something must reap.
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    namespace: { condition: service_completed_successfully }

x-agentkit-environment: &agentkit-environment
  TEMPORAL_ADDRESS: temporal:7233
  TEMPORAL_NAMESPACE: agentkit
  AGENTKIT_KEY: ${AGENTKIT_KEY:?Put it in .env, as docs/deploy.md shows}
  AGENTKIT_TOKEN: ${AGENTKIT_TOKEN:?Put it in .env, as docs/deploy.md shows}
  AGENTKIT_TEMPORAL_UI_PROXY: http://temporal-ui:8080
  AGENTKIT_ALLOWED_HOSTS: ${AGENTKIT_ALLOWED_HOSTS:-}
  TZ: ${TZ:-UTC}

x-health: &health
  interval: 10s
  timeout: 5s
  start_period: 60s

services:
  postgres:
    image: postgres:16.11-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:?Put it in .env, as docs/deploy.md shows}
    networks: [database]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      <<: *health
      # Over TCP, which the server that runs during the first set-up does not offer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]

  # Makes Temporal's tables, or brings them up to its version. It is safe to repeat.
  schema:
    image: &admin-tools temporalio/admin-tools:1.31.0
    environment:
      SQL_PASSWORD: *password
    networks: [database]
    depends_on:
      postgres: { condition: service_healthy }
    command:
      - sh
      - -ec
      - |
        sql() { temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db "$$@"; }
        migrate() {
          sql "$$1" create
          sql "$$1" setup-schema -v 0.0
          sql "$$1" update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      # This cannot be changed once the database is in use.
      NUM_HISTORY_SHARDS: "16"
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/settings.yaml
      LOG_LEVEL: warn
    configs: [{ source: temporal, target: /etc/temporal/settings.yaml }]
    networks: [default, database]
    # For agents that run on this host, outside Compose.
    ports: ["127.0.0.1:7233:7233"]
    depends_on:
      schema: { condition: service_completed_successfully }
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

  # It tries again, since Temporal opens its port a little before it can answer.
  namespace:
    image: *admin-tools
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: agentkit
    depends_on:
      temporal: { condition: service_healthy }
    command:
      - sh
      - -ec
      - |
        for attempt in $$(seq 30); do
          temporal operator namespace describe -n "$$TEMPORAL_NAMESPACE" > /dev/null && exit
          temporal operator namespace create -n "$$TEMPORAL_NAMESPACE" --retention 90d || sleep 2
        done
        exit 1

  # It has no sign-in and so no port here: agentkit serves it at /temporal, and decrypts the payloads for it.
  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: agentkit
      TEMPORAL_UI_PUBLIC_PATH: /temporal
      TEMPORAL_CODEC_ENDPOINT: /temporal/codec
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
    depends_on:
      temporal: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, "8080"]

  manager:
    <<: *agentkit
    build: { context: ., target: manager }
    hostname: manager
    environment: *agentkit-environment
    ports: ["127.0.0.1:4717:4717"]
    volumes: [manager-home:/home/node]
    healthcheck:
      <<: *health
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4717/api/health').then((r) => process.exit(r.ok ? 0 : 1))"]

  ticket-triage:
    <<: *agentkit
    build: { context: ., target: agent, args: { AGENT: examples/ticket-triage } }
    # With another host name, a new container would be taken for a second agent of the same name, for a minute.
    hostname: ticket-triage
    environment:
      <<: *agentkit-environment
      # Where the manager's links to this agent lead.
      AGENTKIT_PUBLIC_URL: http://127.0.0.1:7700
      DESK_WEBHOOK_SECRET: ${DESK_WEBHOOK_SECRET:?Put it in .env, as docs/deploy.md shows}
      # Passed on if they are set.
      ANTHROPIC_API_KEY:
      CLAUDE_CODE_OAUTH_TOKEN:
    ports: ["127.0.0.1:7700:7700"]
    volumes:
      - ticket-triage-home:/home/node
      - ticket-triage-state:/agent/.agentkit
      - ticket-triage-work:/agent/work
    healthcheck:
      <<: *health
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7700/api/health').then((r) => process.exit(r.ok ? 0 : 1))"]

configs:
  temporal:
    # The defaults make each hand-off in a run wait 50 ms, and allow ten lists a second for all Inboxes together.
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]
      history.visibilityProcessorMaxPollRPS: [{ value: 1000 }]
      history.timerProcessorMaxPollRPS: [{ value: 1000 }]
      frontend.namespaceRPS.visibility: [{ value: 1000 }]
      system.enableActivityEagerExecution: [{ value: true }]
      matching.numTaskqueueReadPartitions: [{ value: 1 }]
      matching.numTaskqueueWritePartitions: [{ value: 1 }]

networks:
  # Agents cannot reach the database.
  database: { internal: true }

volumes:
  postgres:
  manager-home:
  ticket-triage-home:
  ticket-triage-state:
  ticket-triage-work:
