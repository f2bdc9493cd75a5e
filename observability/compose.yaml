# Jaeger keeps traces in memory and has no login, so both ports stay on loopback.
name: files-agent-observability
services:
  jaeger:
    image: jaegertracing/jaeger:2.20.0
    ports:
      - "127.0.0.1:16686:16686" # the UI
      - "127.0.0.1:4318:4318" # OTLP over HTTP
