"""Keys, uploads, audits, their files, and the workers' leases."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _id() -> sa.Column[str]:
    return sa.Column("id", sa.Text, primary_key=True)


def _owner() -> sa.Column[str]:
    return sa.Column("owner", sa.Text, sa.ForeignKey("keys.id"), nullable=False, index=True)


def _texts(*names: str, nullable: bool = False, unique: bool = False) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=nullable, unique=unique) for name in names]


def upgrade() -> None:
    op.create_table(
        "keys", _id(), *_texts("name", "sha256", unique=True), *_texts("created"), *_texts("revoked", nullable=True)
    )
    op.create_table(
        "uploads", _id(), _owner(), *_texts("kind", "created"), sa.Column("details", sa.JSON, nullable=False)
    )
    op.create_table(
        "audits",
        _id(),
        _owner(),
        *_texts("kind", "name", "created"),
        *_texts("finished", nullable=True),
        *_texts("idempotency", nullable=True, unique=True),
        sa.Column("status", sa.Text, nullable=False, index=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("turn", "runs")),
        *(sa.Column(name, sa.JSON, nullable=name != "request") for name in ("request", "progress", "outcome")),
    )
    op.create_table(
        "files",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("holder", "name")),
        _owner(),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table("leases", _id(), sa.Column("version", sa.Text), sa.Column("beat", sa.BigInteger, nullable=False))
