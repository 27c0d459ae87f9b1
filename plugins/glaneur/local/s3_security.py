"""Closes SeaweedFS's inner ports, which by default serve and change objects for anyone who connects."""

import json
import secrets
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from glaneur.local.ports import LOOPBACK
from glaneur.local.private import write_private

SIGNED_HTTP = ("jwt.signing", "jwt.signing.read", "jwt.filer_signing", "jwt.filer_signing.read")
MUTUAL_TLS = ("grpc.master", "grpc.volume", "grpc.filer", "grpc.s3", "grpc.client")


def write_security_settings(folder: Path) -> None:
    """Write `security.toml`, with new keys that only the server itself ever needs."""
    pem = folder / "grpc.pem"
    write_private(pem, _key_and_certificate())
    path = json.dumps(str(pem), ensure_ascii=False)
    sections = [
        *(f'[{name}]\nkey = "{secrets.token_hex(32)}"\nexpires_after_seconds = 60' for name in SIGNED_HTTP),
        f"[grpc]\nca = {path}",
        *(f"[{name}]\ncert = {path}\nkey = {path}" for name in MUTUAL_TLS),
    ]
    write_private(folder / "security.toml", "\n\n".join(sections) + "\n")


def _key_and_certificate() -> str:
    """Make one self-signed certificate that is authority, server and client at once."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "glaneur")])
    now = datetime.now(UTC)
    validity = (now - timedelta(days=365), now + timedelta(days=3650))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *validity)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(LOOPBACK))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return (certificate.public_bytes(pem) + private).decode()
