"""The upload loop, against a mock server that asks for whatever a test tells it to."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

import tickd
from tickd import commands
from tickd.v1 import service_pb2, service_pb2_grpc
from tickd.v1.asset_pb2 import FileReference

SECRET = b"not for the server"


def sha256(content):
    return hashlib.sha256(content).hexdigest()


class Mock(service_pb2_grpc.SimulationServiceServicer):
    """Asks for `names`, then for every hash that it is told of or has in `hashes`."""

    def __init__(self):
        self.names, self.hashes, self.referrer, self.forgetful = [], [], None, False
        self.listings, self.uploads, self.loaded = 0, [], None

    def GetServerInfo(self, request, context):
        return service_pb2.GetServerInfoResponse()

    def ListReferences(self, request, context):
        self.listings += 1
        source = request.source
        answered = {file.reference.name for file in source.files}
        referrer = self.referrer or source.file_name
        held = set() if self.forgetful else set(map(sha256, self.uploads))
        return service_pb2.ListReferencesResponse(
            references=[FileReference(referrer=referrer, name=name) for name in self.names if name not in answered],
            missing=[it for it in [*self.hashes, *(file.sha256 for file in source.files)] if it and it not in held],
        )

    def UploadFile(self, requests, context):
        self.uploads.append(b"".join(request.data for request in requests))
        return service_pb2.UploadFileResponse(sha256=sha256(self.uploads[-1]))

    def CreateWorld(self, request, context):
        self.loaded = request.source
        return service_pb2.CreateWorldResponse()

    def Apply(self, request, context):
        self.loaded = request.commands[0].spawn.source
        return service_pb2.ApplyResponse()


@pytest.fixture
def mock():
    mock = Mock()
    with ThreadPoolExecutor(2) as pool:
        server = grpc.server(pool)
        service_pb2_grpc.add_SimulationServiceServicer_to_server(mock, server)
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        with tickd.connect(f"127.0.0.1:{port}") as mock.client:
            yield mock
        server.stop(None).wait()


@pytest.fixture
def robot(tmp_path):
    (tmp_path / "base.stl").write_bytes(b"a mesh")
    for name in ["private.png", "notes.txt", "id_key", "other.urdf"]:
        (tmp_path / name).write_bytes(SECRET)
    (tmp_path / "link.stl").symlink_to(tmp_path / "id_key")
    os.mkfifo(tmp_path / "pipe.stl")
    path = tmp_path / "arm.urdf"
    path.write_text("<robot> base.stl notes.txt id_key link.stl pipe.stl </robot>")
    return path


def test_a_server_gets_only_the_meshes_that_the_scene_names(mock, robot):
    refused = ["private.png", "other.urdf", "notes.txt", "id_key", "link.stl", "pipe.stl", "", "\0/link.stl"]
    refused += [str(robot.parent / "private.png"), f"file://{robot.parent}/id_key", "base.stl/../private.png"]
    refused += ["x/" * 5000 + "base.stl"]
    mock.names = ["base.stl", *refused]
    mock.client.create_world(robot)

    assert mock.uploads == [b"a mesh"]
    answers = {file.reference.name: file for file in mock.loaded.files}
    assert answers["base.stl"].sha256 == sha256(b"a mesh")
    for name in refused:
        assert (answers[name].path, answers[name].sha256) == ("", ""), name
        assert answers[name].tried


def test_a_refusal_does_not_tell_whether_the_file_exists(mock, robot):
    mock.names = ["private.png", "notes.txt"]
    mock.client.create_world(robot)
    with_files = mock.loaded
    for name in mock.names:
        (robot.parent / name).unlink()
    mock.client.create_world(robot)
    assert mock.loaded == with_files


def test_a_server_cannot_make_up_a_referrer(mock, robot):
    (robot.parent / "other.urdf").write_text("private.png")
    mock.names, mock.referrer = ["private.png"], str(robot.parent / "other.urdf")
    mock.client.create_world(robot)
    assert (mock.uploads, mock.loaded.files[0].sha256) == ([], "")


def test_a_server_cannot_ask_for_a_hash_that_it_was_not_offered(mock, robot):
    mock.hashes = [sha256(SECRET)]
    with pytest.raises(tickd.ProtocolError, match="never offered"):
        mock.client.create_world(robot)
    assert (mock.uploads, mock.loaded) == ([], None)


def test_a_server_cannot_ask_for_ever(mock, robot):
    mock.names, mock.forgetful = ["base.stl"], True
    with pytest.raises(tickd.ProtocolError, match="still asks for files"):
        mock.client.create_world(robot)


@pytest.mark.parametrize("size", [0, 5 << 20])
def test_a_file_of_any_size_goes_up_once(mock, robot, size):
    content = os.urandom(size)
    (robot.parent / "base.stl").write_bytes(content)
    mock.names = ["base.stl", "./base.stl"]
    mock.client.create_world(robot)
    mock.client.create_world(robot)
    assert mock.uploads == [content]


def test_sending_a_command_leaves_it_fit_to_send_again(mock, robot):
    world = mock.client.create_world()
    mock.names = [str(robot)]
    command = commands.spawn_model(robot, name="arm")
    world.apply([command])
    assert [file.path for file in mock.loaded.files] == [str(robot)]
    assert not command.spawn.source.files


def test_a_body_that_names_no_file_costs_no_listing(mock):
    mock.client.create_world().spawn(name="ball.0", shape={"sphere": 1e-7}, position=[0.5, 0, 1])
    assert mock.listings == 0
