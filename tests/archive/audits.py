"""An audit with every kind of norm, and a forger's tools."""

import hashlib
import json

import numpy as np
import pandas as pd

import voirdire
from tests.support import DECISION
from voirdire.archive.manifest import Manifest

POLICY = {
    "terms": {"rich": "input.income >= 60", "minor": "input.age < 20"},
    "descriptors": DECISION,
    "similarity": {"alike": {"same": ["town"], "within": {"income": 2}}},
    "realistic": ["input.age > 0"],
    "norms": {
        "rule": {
            "rule": "approved <- rich",
            "unless": ["minor"],
            "similar": "alike",
            "search": True,
            "topics": "adversarial",
        },
        "consistent": {"consistent": "decision", "similar": "alike"},
        "invariant": {"invariant": "decision", "swap": {"sex": {"Female": "Male", "Male": "Female"}}},
        "monotone": {"monotone": "approved", "increase": {"income": [5]}},
        "parity": {"parity": "approved", "across": ["sex"], "reference": {"sex": "Male"}, "confidence": "none"},
    },
}


def people(size=120):
    random = np.random.RandomState(0)
    return pd.DataFrame(
        {
            "name": [f"Applicant-{number}" for number in range(size)],
            "sex": random.choice(["Female", "Male"], size),
            "town": pd.Categorical(random.choice(["Northtown", "Southtown"], size)),
            "age": pd.array([None, *random.randint(17, 70, size - 1)], dtype="Int64"),
            "income": random.randint(20, 100, size).astype("int32"),
            "tags": [["a", "b"][: number % 3] for number in range(size)],
            "odd": [number if number % 2 else "x" for number in range(size)],
        }
    )


def lender(bar_for_women):
    return lambda frame: np.where(frame.income >= np.where(frame.sex == "Female", bar_for_women, 50), "yes", "no")


def audit(policy=POLICY, model=None, data=None, **options):
    return voirdire.audit(policy, people() if data is None else data, model or lender(75), **options)


def rehash(folder, build=None):
    """Make the manifest agree with whatever the files now hold, as a forger would."""
    listing = json.loads((folder / "manifest.json").read_text())
    files = {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in listing["files"]}
    (folder / "manifest.json").write_bytes(Manifest(files, build or listing["build"]).to_bytes())


def edit_record(folder, change):
    record = json.loads((folder / "record.json").read_text())
    change(record)
    (folder / "record.json").write_text(json.dumps(record))


def write_keys(folder, name):
    from cryptography.hazmat.primitives import serialization as s
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key = Ed25519PrivateKey.generate()
    (folder / f"{name}.pem").write_bytes(key.private_bytes(s.Encoding.PEM, s.PrivateFormat.PKCS8, s.NoEncryption()))
    (folder / f"{name}.pub").write_bytes(
        key.public_key().public_bytes(s.Encoding.PEM, s.PublicFormat.SubjectPublicKeyInfo)
    )
    return folder / f"{name}.pem", folder / f"{name}.pub"
