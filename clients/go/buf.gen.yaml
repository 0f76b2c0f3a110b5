version: v2
plugins:
  - local: [go, -C, tools, tool, protoc-gen-go]
    out: .
    opt: module=tickd
  - local: [go, -C, tools, tool, protoc-gen-go-grpc]
    out: .
    opt: module=tickd
