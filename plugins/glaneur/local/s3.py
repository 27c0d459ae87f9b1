"""Configures and starts the embedded S3 server, SeaweedFS."""

import json
import os

from pydantic import SecretStr

from glaneur.language import _
from glaneur.local.ports import LOOPBACK
from glaneur.local.private import write_private
from glaneur.local.process import Command
from glaneur.local.service import Say, Service
from glaneur.local.state import State
from glaneur.settings import Settings

ACCESS_KEY = "glaneur"
PROBE_BUCKET = "readiness"
PORTS = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]

FLAGS = {
    "ip": LOOPBACK,
    "ip.bind": LOOPBACK,
    "s3": "true",
    "disableHttp": "true",
    "master.volumeSizeLimitMB": "256",
    "volume.max": "100000",  # volumes grow as they fill, so the disk is the only limit
    "volume.preStopSeconds": "0",
}
FLAGS_OF_SOME_VERSIONS = {
    "master.telemetry": "false",
    "master.electionTimeout": "1s",
    "filer.disableHttp": "true",
    "s3.iam": "false",
    "s3.port.iceberg": "0",
    "s3.port.lance": "0",
    "volume.minFreeSpace": "256MiB",
}


def _prepare(settings: Settings, state: State, say: Say) -> list[Command]:
    from glaneur.local.s3_security import write_security_settings
    from glaneur.local.seaweedfs import find_weed, known_flags
    from glaneur.local.write_through import POWER_CUT_WARNING, write_through

    folder = settings.home / "s3"
    identity = {
        "name": ACCESS_KEY,
        "credentials": [{"accessKey": ACCESS_KEY, "secretKey": state.secret}],
        "actions": ["Admin", "Read", "Write", "List", "Tagging"],
    }
    write_private(folder / "identities.json", json.dumps({"identities": [identity]}))
    write_security_settings(folder)
    (folder / "data").mkdir(exist_ok=True)
    if not write_through(folder / "data"):
        say(POWER_CUT_WARNING.format(folder=folder))
    weed = find_weed(settings.cache, folder / "build", say)
    known = known_flags(weed)
    flags = {
        **FLAGS,
        **{name: value for name, value in FLAGS_OF_SOME_VERSIONS.items() if name in known},
        **dict(zip(PORTS, map(str, state.ports), strict=True)),
        "dir": "data",
        "s3.config": "identities.json",
    }
    arguments = [str(weed), "server", *(f"-{name}={value}" for name, value in flags.items())]
    # Nothing is inherited: it would make an administrator of any AWS_ACCESS_KEY_ID, and obey WEED_*.
    environment = {"PATH": os.defpath, "HOME": str(folder), "WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}
    return [Command("s3", arguments, folder, environment)]


def _is_ready(settings: Settings, state: State) -> bool:
    """Return whether an object can be read: `/healthz` can pass seconds before the volumes are open."""
    from urllib.request import Request

    from botocore.auth import S3SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    from glaneur.local.health import get

    # Signed by hand, because a boto3 client would obey the user's AWS profile and proxy.
    def send(method: str, path: str, body: bytes | None = None) -> bytes | None:
        url = f"http://{LOOPBACK}:{state.ports[0]}/{path}"
        signed = AWSRequest(method, url, {"Content-Type": "text/plain"}, body)
        S3SigV4Auth(Credentials(ACCESS_KEY, state.secret), "s3", "us-east-1").add_auth(signed)
        return get(Request(url, body, dict(signed.headers.items()), method=method))

    probe = f"{PROBE_BUCKET}/probe"
    # Written only once: 4.18 holds every write for 15 s after a restart, and most starts need none so soon.
    if send("HEAD", probe) is None:
        send("PUT", PROBE_BUCKET)
        send("PUT", probe, b"ready")
    return send("GET", probe) == b"ready"


def _address(state: State) -> dict[str, object]:
    return {
        "s3_endpoint": f"http://{LOOPBACK}:{state.ports[0]}",
        "s3_access_key": ACCESS_KEY,
        "s3_secret_key": SecretStr(state.secret),
    }


S3 = Service(
    name="s3",
    title=_("the S3 server"),
    prepare=_prepare,
    is_ready=_is_ready,
    setting="s3_endpoint",
    address=_address,
    ports=len(PORTS),
    # It takes 15 s to leave, waiting for its own connections. What it acknowledged is written already.
    stop_timeout=1,
)
