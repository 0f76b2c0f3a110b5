import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

import tickd
from tickd.v1 import service_pb2, service_pb2_grpc


class HeaderRecorder(service_pb2_grpc.SimulationServiceServicer):
    def __init__(self):
        self.seen = []

    def record(self, context):
        self.seen.append(dict(context.invocation_metadata()).get("authorization"))

    def GetServerInfo(self, request, context):  # noqa: N802
        self.record(context)
        return service_pb2.GetServerInfoResponse()

    def GetStatus(self, request, context):  # noqa: N802
        self.record(context)
        return service_pb2.GetStatusResponse()

    def Watch(self, request, context):  # noqa: N802
        self.record(context)
        context.abort(grpc.StatusCode.UNAUTHENTICATED, "not that token")


@pytest.fixture
def other_server():
    server = grpc.server(ThreadPoolExecutor(1))
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    yield server, address
    server.stop(None).wait()


def test_the_address_comes_from_the_environment(sim, monkeypatch):
    monkeypatch.setenv("TICKD_ADDRESS", sim.address)
    with tickd.connect() as second:
        assert second.engine == sim.engine != ""
        assert sim.address in repr(second)


def test_a_web_proxy_is_not_used(sim, idle_socket, monkeypatch):
    monkeypatch.setenv("grpc_proxy", f"http://{idle_socket[1]}")
    monkeypatch.setenv("no_grpc_proxy", "example.invalid")
    with tickd.connect(sim.address) as second:
        assert second.world().name == "default"


def test_a_refused_connection_names_the_address_without_waiting_for_the_timeout(idle_socket):
    with pytest.raises(tickd.UnavailableError, match=idle_socket[1]):
        tickd.connect(idle_socket[1], timeout=3600)


def test_a_silent_listener_times_out(idle_socket):
    held, address = idle_socket
    held.listen()
    with pytest.raises(tickd.UnavailableError, match=address):
        tickd.connect(address, timeout=0.1)


@pytest.mark.parametrize(
    "address",
    [
        "",
        "localhost",
        "127.0.0.1:port",
        "127.0.0.1:70000",
        50051,
        "tls://",
        "tls://http://a:1",
        "unix:",
        f"unix:/{'a' * 200}",
    ],
)
def test_a_malformed_address_is_refused(address):
    with pytest.raises(tickd.InvalidArgumentError, match=r"^address = "):
        tickd.connect(address)


def test_a_malformed_token_is_refused_without_being_quoted(idle_socket):
    with pytest.raises(tickd.InvalidArgumentError, match=r"^token: must be printable ASCII$"):
        tickd.connect(idle_socket[1], token="secret\n")


@pytest.mark.parametrize(
    ("variable", "argument", "header"), [("", None, None), ("abc", None, "Bearer abc"), ("abc", "xyz", "Bearer xyz")]
)
def test_the_token_goes_with_calls_and_streams(other_server, monkeypatch, variable, argument, header):
    (server, address), recorder = other_server, HeaderRecorder()
    service_pb2_grpc.add_SimulationServiceServicer_to_server(recorder, server)
    server.start()
    monkeypatch.setenv("TICKD_TOKEN", variable)
    with tickd.connect(address, token=argument) as sim, pytest.raises(tickd.UnauthenticatedError, match="token"):
        sim.world().watch()
    assert recorder.seen == [header] * 3


def test_another_grpc_service_is_a_protocol_error(other_server):
    server, address = other_server
    server.start()
    with pytest.raises(tickd.ProtocolError, match=address):
        tickd.connect(address)


def test_closing_ends_calls_and_watchers_but_not_the_world(sim, world):
    with tickd.connect(sim.address) as second:
        handle = second.world(world.name)
        watcher = handle.watch()
        next(watcher)
    for call in [handle.step, handle.describe, handle.watch, second.worlds, lambda: next(watcher)]:
        with pytest.raises(tickd.ClosedError):
            call()
    assert world.step().tick == 1


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_server_that_goes_away_is_named(serve, wait_until, ending):
    server = serve()
    with tickd.connect(server.address) as sim, ThreadPoolExecutor(1) as pool:
        world = sim.load("demo")
        watcher = world.watch()
        long_step = pool.submit(world.step, 10**6)
        wait_until(lambda: world.status().tick > 0)
        server.process.send_signal(ending)
        server.process.wait()
        for call in [long_step.result, lambda: list(watcher), world.status]:
            with pytest.raises(tickd.UnavailableError, match=server.address):
                call()


def test_a_client_reconnects_to_a_restarted_server(serve, wait_until):
    def answers():
        try:
            return sim.worlds()
        except tickd.UnavailableError:
            return False

    server = serve()
    with tickd.connect(server.address) as sim:
        server.process.terminate()
        server.process.wait()
        assert not answers()
        serve(server.address)
        wait_until(answers)
