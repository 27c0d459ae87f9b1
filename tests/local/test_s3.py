import socket
import ssl

import httpx
import pytest
from botocore.exceptions import ClientError
from pydantic import SecretStr

from glaneur.local.s3 import PORTS
from glaneur.local.state import load
from glaneur.settings import Settings
from tests.local.clients import s3_client

BODY = b"for key holders only"


@pytest.fixture
def ports(services: Settings) -> dict[str, int]:
    return dict(zip(PORTS, load(services.home, "s3").ports, strict=True))


@pytest.fixture
def bucket(settings: Settings) -> str:
    s3 = s3_client(settings)
    s3.create_bucket(Bucket=settings.s3_bucket)
    s3.put_object(Bucket=settings.s3_bucket, Key="page", Body=BODY)
    return settings.s3_bucket


def test_a_wrong_key_is_refused(settings: Settings, bucket: str) -> None:
    stranger = s3_client(settings.model_copy(update={"s3_secret_key": SecretStr("wrong")}))
    with pytest.raises(ClientError, match="SignatureDoesNotMatch"):
        stranger.get_object(Bucket=bucket, Key="page")


def test_no_http_port_serves_or_changes_an_object_without_credentials(
    settings: Settings, bucket: str, ports: dict[str, int]
) -> None:
    requests = [
        *(("s3.port", method, f"/{bucket}/page") for method in ("GET", "PUT", "DELETE")),
        *(("filer.port", method, f"/buckets/{bucket}/page") for method in ("GET", "PUT", "DELETE")),
        ("master.port", "GET", f"/dir/assign?collection={bucket}"),
        ("master.port", "GET", "/dir/lookup?volumeId=1&fileId=1,0100000000&read=yes"),
        ("master.port", "POST", f"/col/delete?collection={bucket}"),
    ]
    with httpx.Client(trust_env=False) as client:
        for part, method, path in requests:
            response = client.request(method, f"http://127.0.0.1:{ports[part]}{path}")
            assert response.status_code in (401, 403, 404), (part, method, path)
        for method in ("GET", "POST", "DELETE"):
            response = client.request(method, f"http://127.0.0.1:{ports['volume.port']}/1,0100000000")
            assert response.status_code == 401, method

    assert s3_client(settings).get_object(Bucket=bucket, Key="page")["Body"].read() == BODY


@pytest.mark.parametrize("part", [name for name in PORTS if name.endswith("grpc")])
def test_grpc_ports_demand_a_client_certificate(services: Settings, ports: dict[str, int], part: str) -> None:
    context = ssl.create_default_context(cafile=services.home / "s3" / "grpc.pem")
    context.set_alpn_protocols(["h2"])
    with (
        socket.create_connection(("127.0.0.1", ports[part]), timeout=30) as plain,
        pytest.raises(ssl.SSLError, match=r"CERTIFICATE_REQUIRED|BAD_CERTIFICATE"),
    ):
        context.wrap_socket(plain, server_hostname="127.0.0.1").recv(1)
