"""The chain of appeals. Each keeps the evidence to the byte, with every earlier round's manifest and record."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from voirdire.archive import manifest
from voirdire.archive.saving import BREACHES, RECORD, REPORT, Saved
from voirdire.errors import InputError
from voirdire.record import AuditRecord

T = TypeVar("T")


def lasting(files: Mapping[str, T]) -> dict[str, T]:
    """Return those of an audit's files that no appeal may change."""
    return {name: each for name, each in files.items() if name not in (RECORD, REPORT, BREACHES)}


def carried_over(saved: Saved) -> dict[str, bytes]:
    """Return the files that an appeal of an audit takes from it."""
    assert saved.manifest is not None
    listing, record = _names(_rounds(saved.files) + 1)
    return lasting(saved.files) | {listing: saved.manifest.to_bytes(), record: saved.files[RECORD]}


def earlier_rounds(saved: Saved, record: AuditRecord) -> Iterator[AuditRecord]:
    """Yield the record of each earlier round, the latest first. Raises `InputError` where the chain is broken."""
    later = saved.manifest
    for number in range(_rounds(saved.files), 0, -1):
        assert later is not None
        names, place = _names(number), saved.place(_names(number)[0])
        earlier, intact = manifest.read_manifest(saved.files[names[0]], place)
        if earlier is None or not intact or earlier.digest != record.appeal_of:
            raise InputError(place.error("chain", "this is not the manifest of the audit that was appealed"))
        if earlier.seal is not None:
            from voirdire.archive.signing import holds

            if not holds(earlier.seal, earlier.digest):
                raise InputError(place.error("signature", "the signature does not match the manifest"))
        kept = {name: digest for name, digest in lasting(later.files).items() if name != names[0]}
        if kept != lasting(earlier.files) | {names[1]: earlier.files.get(RECORD)}:
            raise InputError(place.error("chain", "the evidence is not that of the audit that was appealed"))
        later, record = earlier, Saved(saved.folder, {names[1]: saved.files[names[1]]}, None, []).record()
        yield record
    if record.appeal_of is not None:
        raise InputError(saved.place(RECORD).error("chain", "the audit that was appealed is missing from the chain"))


def _names(number: int) -> tuple[str, str]:
    return f"round-{number}-{manifest.NAME}", f"round-{number}-{RECORD}"


def _rounds(files: Mapping[str, bytes]) -> int:
    return next(number for number in range(len(files) + 1) if not set(_names(number + 1)) <= set(files))
