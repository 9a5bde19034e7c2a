# A relay of your own, behind Caddy. It serves the app too, so your phones trust this server.
#   DOMAIN=relay.example.com docker compose up -d
services:
  relay:
    build: { context: .., dockerfile: deploy/Dockerfile }
    command: [--serve-app]
    volumes: [relay:/data]
    restart: unless-stopped
  caddy:
    image: caddy:2
    command: caddy reverse-proxy --from ${DOMAIN:?Set DOMAIN to this server's name} --to relay:7441
    ports: ['80:80', '443:443']
    volumes: [caddy:/data]
    restart: unless-stopped
volumes: { relay: {}, caddy: {} }
