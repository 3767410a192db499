"""The rows that a query selects from a database."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from voirdire.tables._context import Context
from voirdire.tables._frames import from_arrow, type_declared
from voirdire.tables._python_values import from_lists


def read_query(address: str, query: str, context: Context) -> pd.DataFrame:
    """Nothing is committed. SQLite and PostgreSQL are also told to refuse any write."""
    url = _parse(address, context)
    backend = url.get_backend_name()
    try:
        engine = sa.create_engine(url, poolclass=sa.NullPool, execution_options={"postgresql_readonly": True})
        with engine.connect() as connection:
            if backend == "sqlite":
                connection.exec_driver_sql("PRAGMA query_only = ON")
            # As it stands, so that neither a colon nor a percent sign is taken for a parameter.
            result = connection.exec_driver_sql(query, execution_options={"no_parameters": True})
            names, rows = list(result.keys()), result.all()
    except ImportError as error:
        hint = 'in a clone of voirdire, run: pip install ".[postgres]"' if backend == "postgresql" else "install it"
        raise context.error(1, "missing-extra", f"this database needs its driver ({error})", hint) from None
    except (sa.exc.SQLAlchemyError, TypeError, ValueError) as error:
        reason = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
        for secret in filter(None, (url.password, *(v for values in url.normalized_query.values() for v in values))):
            reason = reason.replace(secret, "***")
        raise context.error(1, "database", f"the database gave no table: {reason}") from None
    context.notes.append(f"The rows are those of the query: {query}")
    columns = [[row[i] for row in rows] for i in range(len(names))]
    kept = context.name_columns(names, 1, lambda i, j: columns[i] == columns[j])
    return pd.concat([_column(name, columns[i], context) for i, name in kept.items()], axis=1)


def _parse(address: str, context: Context) -> sa.URL:
    try:
        url = sa.make_url(re.sub("^postgres(ql)?://", "postgresql+psycopg://", address))
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if url is None or "@" in (url.host or "") or (url.host and "@" in (url.database or "")):
        hint = "write it like postgresql://user:password@host/database, with an @ in the password as %40"
        raise context.error(1, "database", "this is not the URL of a database", hint)
    # SQLite would make an empty one.
    if url.get_backend_name() == "sqlite" and "uri" not in url.query and not Path(url.database or "").is_file():
        raise context.error(1, "missing-file", "there is no such database", "a full path follows four slashes")
    return url


def _column(name: str, values: list[Any], context: Context) -> pd.DataFrame:
    """Arrow knows decimals, dates and arrays. It refuses a column of mixed types, which SQLite allows."""
    try:
        array = pa.array(values)
    except (pa.ArrowException, OverflowError):
        return from_lists({name: values}, context)
    if isinstance(array.type, pa.BaseExtensionType):
        array = pa.array([None if value is None else str(value) for value in values])
    return type_declared(from_arrow(pa.table({name: array}), context), context)
