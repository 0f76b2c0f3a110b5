"""Tokens, TLS and Unix sockets, against real servers."""

import asyncio
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import pytest

import tickd
import tickd.gym

TOKEN, WATCH_TOKEN, WRONG_TOKEN = (f"{word}-5f1e0c6a9b7d4e23" for word in ("control", "watch", "wrong"))


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """An authority, a certificate from it for "sim.test" and 127.0.0.1, and an authority that signed nothing."""
    folder = tmp_path_factory.mktemp("certificates")

    def make(name, *flags):
        new_key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        command = ["openssl", "req", "-x509", *new_key, "-subj", f"/CN={name}", "-out", f"{name}.pem", *flags]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return folder / f"{name}.pem"

    ca, stranger = make("ca"), make("stranger")
    names = ["-addext", "subjectAltName=DNS:sim.test,IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    certificate = make("server", "-CA", ca, "-CAkey", "ca.key", *names)
    return SimpleNamespace(
        ca=ca, stranger=stranger, flags=["--tls-cert", certificate, "--tls-key", folder / "server.key"]
    )


@pytest.fixture
def guarded(serve):
    def start(*flags):
        return serve("127.0.0.1:0", "--paused", *flags, TICKD_TOKEN=TOKEN, TICKD_WATCH_TOKEN=WATCH_TOKEN).address

    return start


@pytest.fixture
def token_file(tmp_path):
    (path := tmp_path / "token").write_text(f"  {TOKEN}\r\n")
    return path


@pytest.fixture
def socket_folder():
    """pytest's own folders can be too long for a socket's path."""
    folder = Path(tempfile.mkdtemp())
    yield folder
    shutil.rmtree(folder)


def works(address=None, **settings):
    """Makes a call of each kind: unary, a stream of replies, a stream of requests, and both."""
    with tickd.connect(address, **settings) as sim, tickd.launch("cartpole", paused=True) as other:
        world = sim.create_world(other.world().checkpoint(), temporary=True)
        world.bind().step()
        return next(world.watch()).tick == 1


def test_a_missing_or_wrong_token_is_named_and_never_shown(guarded, monkeypatch):
    address = guarded()
    with pytest.raises(tickd.UnauthenticatedError, match=f"{address} needs a token; give token=.*TICKD_TOKEN_FILE"):
        tickd.connect(address)
    monkeypatch.setenv("TICKD_TOKEN", WRONG_TOKEN)
    with pytest.raises(tickd.UnauthenticatedError, match="refused the token from TICKD_TOKEN; give") as refused:
        tickd.connect(address)
    shown = traceback.TracebackException.from_exception(refused.value, capture_locals=True)
    assert WRONG_TOKEN not in "".join(shown.format())
    with tickd.connect(address, token=TOKEN) as sim:
        assert TOKEN not in repr([sim, vars(sim), vars(sim._connection), sim.environment()])


def test_arguments_come_before_variables_and_the_token_before_its_file(guarded, token_file, monkeypatch):
    address = guarded()
    monkeypatch.setenv("TICKD_TOKEN", "")
    monkeypatch.setenv("TICKD_TOKEN_FILE", str(token_file))
    assert works(address)
    monkeypatch.setenv("TICKD_TOKEN", TOKEN)
    monkeypatch.setenv("TICKD_TOKEN_FILE", "absent")
    assert works(address)
    monkeypatch.setenv("TICKD_TOKEN", WRONG_TOKEN)
    assert works(address, token=TOKEN)
    assert works(address, token_file=token_file)


def test_the_watch_token_reads_and_changes_nothing(guarded):
    address = guarded()
    with tickd.connect(address, token=WATCH_TOKEN) as watching, tickd.connect(address, token=TOKEN) as controlling:
        assert (watching.watch_only, controlling.watch_only) == (True, False)
        world = watching.world()
        before = world.state()
        for change in [world.step, world.bind, world.checkpoint, lambda: watching.create_world(temporary=True)]:
            with pytest.raises(tickd.PermissionDeniedError, match="watch") as refused:
                change()
            assert not isinstance(refused.value, tickd.UnauthenticatedError)
        assert world.state() == before
        assert next(world.watch()).bodies.names == tuple(world.describe().bodies)


def test_tls_takes_an_authority_and_a_name(guarded, pem, monkeypatch):
    address = guarded(*pem.flags)
    assert address.startswith("tls://")
    assert works(address, token=TOKEN, tls_ca=pem.ca)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem.ca))
    assert works(address, token=TOKEN)
    monkeypatch.setenv("TICKD_TLS_CA", str(pem.stranger))
    monkeypatch.setenv("TICKD_TLS_NAME", "other.test")
    assert works(address, token=TOKEN, tls_ca=pem.ca, tls_name="sim.test")
    assert works(guarded(), token=TOKEN), "a plain address ignores the variables"
    with pytest.raises(tickd.CertificateError, match=r"not trusted by .*stranger\.pem"):
        tickd.connect(address)
    with pytest.raises(tickd.CertificateError, match=r"not for 'other\.test'; give .* tls_name="):
        tickd.connect(address, tls_ca=pem.ca)


def test_a_failure_of_tls_names_its_remedy(guarded, pem):
    secure, plain = guarded(*pem.flags), guarded()
    with pytest.raises(tickd.CertificateError, match=r"not trusted by this system .* tls_ca= or TICKD_TLS_CA"):
        tickd.connect(secure)
    with pytest.raises(tickd.TlsError, match=f"it speaks TLS; connect to {secure}$"):
        tickd.connect(secure.removeprefix("tls://"))
    with pytest.raises(tickd.TlsError, match=f"does not speak TLS; connect to {plain},"):
        tickd.connect(f"tls://{plain}")


def test_a_bad_setting_is_refused_before_any_connection(idle_socket, token_file, tmp_path, monkeypatch):
    plain, secure = idle_socket[1], f"tls://{idle_socket[1]}"
    (blank := tmp_path / "blank").write_text(" \n")
    (lines := tmp_path / "lines").write_text(f"{TOKEN}\n{TOKEN}")
    for address, settings, message in [
        (plain, {"token": TOKEN, "token_file": token_file}, "^token_file: cannot be given with token"),
        (plain, {"token_file": blank}, "^token_file: .*blank is empty"),
        (plain, {"token_file": lines}, "^token_file: the token in .*lines: must be printable ASCII$"),
        (plain, {"token_file": "/dev/zero"}, r"is over \d+ bytes"),
        (plain, {"tls_ca": blank}, "^tls_ca: applies only to TLS"),
        (plain, {"tls_name": "sim.test"}, "^tls_name: applies only to TLS"),
        (secure, {"tls_ca": token_file}, "^tls_ca: .* does not hold PEM certificates"),
        (secure, {"tls_name": "two words"}, "^tls_name = "),
    ]:
        with pytest.raises(tickd.InvalidArgumentError, match=message) as refused:
            tickd.connect(address, **settings)
        assert TOKEN not in str(refused.value)
    monkeypatch.setenv("TICKD_TLS_CA", str(tmp_path / "absent"))
    with pytest.raises(tickd.FileError, match=r"^TICKD_TLS_CA: cannot read .*absent: No such file"):
        tickd.connect(secure)


def test_a_unix_socket_is_reached_by_any_spelling_of_its_path(serve, socket_folder, monkeypatch):
    path = socket_folder / "a b%41?#é.sock"
    assert works(serve(f"unix:{path}", "--paused").address)
    assert works(f"unix://{path}")
    monkeypatch.chdir(socket_folder)
    with tickd.connect(f"unix:{path.name}") as sim:
        assert sim.address == f"unix:{path}"


def test_a_socket_that_is_missing_dead_or_forbidden_is_named(serve, socket_folder):
    address = f"unix:{socket_folder}/s"
    with pytest.raises(tickd.UnavailableError, match=f"no such socket; start `tickd serve --listen {address}`"):
        tickd.connect(address)

    server = serve(address, "--paused")
    script = f"""
import os, tickd
if os.getuid() == 0:
    os.setuid(65534)
try:
    tickd.connect({address!r})
except tickd.PermissionDeniedError as error:
    print(error)
"""
    (socket_folder / "s").chmod(0)
    assert "run as the server's user" in subprocess.check_output([sys.executable, "-c", script], text=True)
    (socket_folder / "s").chmod(0o600)

    server.process.kill()
    server.process.wait()
    with pytest.raises(tickd.UnavailableError, match="nothing listens there; start"):
        tickd.connect(address)


def test_asyncio_takes_the_same_settings(guarded, pem, token_file):
    async def main():
        async with tickd.aio.connect(guarded(*pem.flags), token_file=token_file, tls_ca=pem.ca) as sim:
            world = await sim.create_world(temporary=True)
            return (await world.step()).tick, sim.watch_only, sim.limits["lease-seconds"], sim.environment()

    *facts, environment = asyncio.run(main())
    assert (facts, environment["TICKD_TLS_CA"]) == ([1, False, 10], str(pem.ca))


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_an_environment_passes_its_settings_to_the_viewer(guarded, pem, make, tmp_path, monkeypatch):
    monkeypatch.chdir(pem.ca.parent)
    monkeypatch.setenv("TICKD_TOKEN", WRONG_TOKEN)
    settings = {"address": guarded(*pem.flags), "token": TOKEN, "tls_ca": pem.ca.name, "tls_name": "sim.test"}
    with contextlib.closing(make("tickd/Cartpole-v0", render_mode="rgb_array", width=16, height=8, **settings)) as env:
        monkeypatch.chdir(tmp_path)
        env.reset()
        assert env.render()[0].size >= 16 * 3
        assert TOKEN not in repr([env, env.spec, env.unwrapped.spec])
    with pytest.raises(tickd.InvalidArgumentError, match=r"^token: applies only to a running server"):
        make("tickd/Cartpole-v0", token=TOKEN)


def test_a_private_daemon_lets_in_only_those_given_its_environment(sim, program, monkeypatch):
    monkeypatch.setenv("TICKD_TOKEN", WRONG_TOKEN)
    assert works(sim.address), "this process knows the token"
    with pytest.raises(tickd.UnauthenticatedError):
        tickd.connect(sim.address, token="")
    status = [program, "status", "--address", sim.address]
    assert subprocess.run(status, capture_output=True).returncode != 0
    assert subprocess.run(status[:2], capture_output=True, env=os.environ | sim.environment()).returncode == 0

    token = sim.environment()["TICKD_TOKEN"]
    assert token not in " ".join(sim._connection._daemon.process.args)
    with tickd.launch(paused=True) as other:
        assert other.environment()["TICKD_TOKEN"] != token
