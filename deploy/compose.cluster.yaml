# Three nodes for other people. They serve no app, so nobody has to trust them.
#   DOMAIN=relay.example.com PASSWORD=... docker compose -f compose.cluster.yaml up -d
services:
  relay:
    build: { context: .., dockerfile: deploy/Dockerfile }
    command: [--metrics-port, '9464']
    environment:
      DATABASE_URL: postgres://postgres:${PASSWORD:?Set PASSWORD to letters and digits}@postgres/postgres
      NATS_URL: nats://nats:4222
    deploy: { replicas: 3 }
    ulimits: { nofile: 65536 }
    depends_on: [postgres, nats]
    restart: unless-stopped
  postgres:
    image: postgres:15
    environment: { POSTGRES_PASSWORD: '${PASSWORD}' }
    volumes: [postgres:/var/lib/postgresql/data]
    restart: unless-stopped
  nats:
    image: nats:2
    restart: unless-stopped
  caddy:
    image: caddy:2
    configs: [{ source: caddy, target: /etc/caddy/Caddyfile }]
    ports: ['80:80', '443:443']
    volumes: [caddy:/data]
    ulimits: { nofile: 262144 }
    restart: unless-stopped
configs:
  caddy:
    content: |
      ${DOMAIN:?Set DOMAIN to this server's name}
      reverse_proxy {
        dynamic a relay 7441
        lb_try_duration 5s
      }
volumes: { postgres: {}, caddy: {} }
