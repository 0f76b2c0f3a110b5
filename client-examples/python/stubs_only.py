"""Pushes the cartpole with nothing but gRPC and the generated stubs, as a client in any language could.

Start `tickd serve` first. Set TICKD_ADDRESS if it is not at 127.0.0.1:50051, and TICKD_TOKEN if it has a token.
"""

import os
import queue

import grpc

from tickd.v1 import binding_pb2, scene_pb2, service_pb2, service_pb2_grpc, values_pb2

metadata = (("authorization", f"Bearer {token}"),) if (token := os.environ.get("TICKD_TOKEN")) else ()

with grpc.insecure_channel(os.environ.get("TICKD_ADDRESS", "127.0.0.1:50051")) as channel:
    stub = service_pb2_grpc.SimulationServiceStub(channel)
    world = stub.CreateWorld(
        service_pb2.CreateWorldRequest(source=scene_pb2.SceneSource(builtin="cartpole")), metadata=metadata
    ).status.world

    # Bind is a stream both ways, with one reply for each request. None ends it.
    requests: queue.SimpleQueue[binding_pb2.BindRequest | None] = queue.SimpleQueue()
    replies = iter(stub.Bind(iter(requests.get, None), metadata=metadata))

    effort = values_pb2.Selector(quantity=values_pb2.QUANTITY_JOINT_EFFORT, patterns=["slider"])
    velocity = values_pb2.Selector(quantity=values_pb2.QUANTITY_JOINT_VELOCITY, patterns=["slider"])
    requests.put(binding_pb2.BindRequest(open=binding_pb2.OpenBinding(world=world, act=[effort], observe=[velocity])))
    (name,) = next(replies).opened.observation_names

    for _ in range(6):
        requests.put(binding_pb2.BindRequest(step=binding_pb2.BindingStep(action=values_pb2.Numbers(plain=[10]))))
        reply = next(replies)
        if reply.HasField("refusal"):
            raise SystemExit(reply.refusal.message)
        print(f"tick {reply.observation.at.tick}: {name} = {reply.observation.values.plain[0]:.1f}")

    requests.put(None)
    stub.DeleteWorld(service_pb2.DeleteWorldRequest(world=world), metadata=metadata)
