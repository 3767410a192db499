"""Alembic runs this on the connection that `open_database` has locked."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="voirdire_version")
context.run_migrations()
