# Serves the demo to this machine, for a bare `tickd-viewer`: docker compose -f docker/compose.yaml up
name: tickd

services:
  tickd:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      # Safe only while the port is published on loopback alone. For any other address, set TICKD_TOKEN instead.
      TICKD_ALLOW_ANONYMOUS: "1"
      # So that every start shows the demo afresh. Remove it, and worlds go on from where they stopped.
      TICKD_STATE_DIR: ""
    ports:
      - 127.0.0.1:50051:50051
    volumes:
      - data:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    # The last checkpoints may take 30 s.
    stop_grace_period: 40s

volumes:
  data:
