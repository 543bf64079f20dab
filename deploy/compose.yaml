# Two replicas behind nginx: docker compose -f deploy/compose.yaml up --build
# For another replica, add a service here and a server to the upstream in nginx.conf.
name: descentlab

services:
  lab1: &lab
    build: ..
    restart: unless-stopped
    cap_drop: [ALL]
  lab2: *lab

  proxy:
    image: nginx:stable-alpine
    restart: unless-stopped
    ports: ["8080:8080"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    # nginx looks the replicas up when it starts, so it restarts when Compose replaces one.
    depends_on:
      lab1: &ready { condition: service_healthy, restart: true }
      lab2: *ready
