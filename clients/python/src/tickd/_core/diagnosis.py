"""Says why a first connection failed. gRPC gives only prose, which varies by version, so this tries once by hand."""

from __future__ import annotations

import socket
import ssl

from tickd._core import errors
from tickd._core.endpoint import Endpoint, Tls
from tickd._core.limits import DIAGNOSIS_SECONDS

# OpenSSL's codes for a certificate that is of another host name, or of another IP address.
_WRONG_NAME = (62, 64)
# And for one that is not yet valid, or no longer.
_WRONG_TIME = (9, 10)


def diagnose(endpoint: Endpoint) -> errors.Error | None:
    """Gives an error that names the cause and the remedy, or None if it finds neither. It sends no token."""
    cannot = f"cannot reach tickd at {endpoint.address}"
    if (path := endpoint.socket_path) is not None:
        return _try_socket(cannot, path)
    host, _, port = endpoint.host_and_port.rpartition(":")
    host = host.strip("[]")
    try:
        with socket.create_connection((host, int(port)), DIAGNOSIS_SECONDS) as plain:
            if endpoint.tls is not None:
                return _try_tls(cannot, plain, endpoint.tls, host, endpoint.host_and_port)
            # Only whether the handshake works matters here, and nothing is sent after it.
            trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
            trusting.wrap_socket(plain, server_hostname=host).close()
    except (OSError, ValueError):
        return None
    return errors.TlsError(f"{cannot}: it speaks TLS; connect to tls://{endpoint.address}")


def _try_socket(cannot: str, path: str) -> errors.Error | None:
    try:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(DIAGNOSIS_SECONDS)
            probe.connect(path)
    except PermissionError:
        return errors.PermissionDeniedError(
            f"{cannot}: this user may not open the socket; run as the server's user, or have it listen on a port"
        )
    except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError) as error:
        problem = "nothing listens there" if isinstance(error, ConnectionRefusedError) else "there is no such socket"
        return errors.DisconnectedError(f"{cannot}: {problem}; start `tickd serve --listen unix:{path}`")
    except OSError:
        pass
    return None


def _try_tls(cannot: str, plain: socket.socket, tls: Tls, host: str, host_and_port: str) -> errors.Error | None:
    name = tls.name or host
    try:
        tls.context().wrap_socket(plain, server_hostname=name).close()
    except ssl.SSLCertVerificationError as error:
        if error.verify_code in _WRONG_NAME:
            problem = f"is not for {name!r}; give a name that it is for as tls_name= or TICKD_TLS_NAME"
        elif error.verify_code in _WRONG_TIME:
            problem = f"is out of date ({error.verify_message}); renew it, or correct this machine's clock"
        else:
            problem = (
                f"is not trusted by {tls.ca or 'this system'} ({error.verify_message}); "
                "give the certificate of the authority that signed it as tls_ca= or TICKD_TLS_CA"
            )
        return errors.CertificateError(f"{cannot}: its certificate {problem}")
    except ssl.SSLError as error:
        # A hang-up proves nothing: a proxy in front of a dead server does that too.
        if error.reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG"):
            return errors.TlsError(
                f"{cannot}: it does not speak TLS; connect to {host_and_port}, or give it --tls-cert and --tls-key"
            )
    return None
