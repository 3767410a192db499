"""Ed25519 signatures, by `cryptography`."""

import os
from dataclasses import replace

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from voirdire import limits
from voirdire.archive.manifest import Manifest, Seal
from voirdire.errors import InputError, Place
from voirdire.tables import read_text

_PASSWORD = "VOIRDIRE_KEY_PASSWORD"


def read_private_key(path: str | os.PathLike[str]) -> Ed25519PrivateKey:
    raw, place = read_text(path, limits.DOCUMENT_BYTES).strip().encode(), Place(os.fspath(path))
    load = serialization.load_ssh_private_key if b"OPENSSH" in raw else serialization.load_pem_private_key
    hint = f"make one with `openssl genpkey -algorithm ed25519 -out key.pem`; a password is read from {_PASSWORD}"
    try:
        key = load(raw, os.environ.get(_PASSWORD, "").encode() or None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise InputError(place.error("key", "this cannot be read as a private key", hint)) from None
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(place.error("key", "this is no Ed25519 key", hint))
    return key


def read_public_key(path: str | os.PathLike[str]) -> str:
    """Return the key in hexadecimal, as a manifest holds it."""
    raw, place = read_text(path, limits.DOCUMENT_BYTES).strip().encode(), Place(os.fspath(path))
    hint = "make one with `openssl pkey -in key.pem -pubout -out key.pub`"
    try:
        key = (
            serialization.load_ssh_public_key(raw)
            if raw.startswith(b"ssh-")
            else serialization.load_pem_public_key(raw)
        )
    except (ValueError, UnsupportedAlgorithm):
        raise InputError(place.error("key", "this cannot be read as a public key", hint)) from None
    if not isinstance(key, Ed25519PublicKey):
        raise InputError(place.error("key", "this is no Ed25519 key", hint))
    return key.public_bytes_raw().hex()


def signed(manifest: Manifest, key: Ed25519PrivateKey) -> Manifest:
    seal = Seal(key.public_key().public_bytes_raw().hex(), key.sign(manifest.digest.encode()).hex())
    return replace(manifest, seal=seal)


def holds(seal: Seal, digest: str) -> bool:
    try:
        key, signature = bytes.fromhex(seal.public_key), bytes.fromhex(seal.signature)
        Ed25519PublicKey.from_public_bytes(key).verify(signature, digest.encode())
    except (ValueError, InvalidSignature):
        return False
    return seal == Seal(key.hex(), signature.hex())
