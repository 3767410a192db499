"""`voirdire serve`, `voirdire worker` and `voirdire keys`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

if TYPE_CHECKING:
    from voirdire.service.keys import Keys

Home = Annotated[
    Path | None,
    Option(metavar="DIR", envvar="VOIRDIRE_HOME", help="Where the service keeps its files. By default ~/.voirdire."),
]
Config = Annotated[Path | None, Option(metavar="FILE", help="The declared models, the database and the limits.")]
Name = Annotated[str, Argument(metavar="NAME", help="Who or what uses the key.")]

keys = Typer(no_args_is_help=True, rich_markup_mode=None, help="Create, list and revoke the service's API keys.")


def serve(
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    home: Home = None,
    config: Config = None,
    demo: Annotated[bool, Option("--demo", help="Declare the demo's film recommender as the model `demo`.")] = False,
    worker: Annotated[bool, Option(help="Run audits here too, or leave them to `voirdire worker`.")] = True,
) -> None:
    """Start the audit service and its web page."""
    from voirdire.service.running import run_server
    from voirdire.service.settings import load_settings

    run_server(load_settings(home, config, demo=demo), host, port, working=worker)


def worker(home: Home = None, config: Config = None) -> None:
    """Add capacity to a service, by running audits from its database."""
    from voirdire.service.running import run_worker
    from voirdire.service.settings import load_settings

    run_worker(load_settings(home, config))


@keys.command()
def create(name: Name, home: Home = None, config: Config = None) -> None:
    """Print a new key. Only its hash is kept, so it cannot be shown again."""
    print(_open(home, config).create(name))


@keys.command("list")
def list_keys(home: Home = None, config: Config = None) -> None:
    """List the keys by name."""
    for key in _open(home, config).listed():
        print(key.name, f"created {key.created}", f"revoked {key.revoked}" if key.revoked else "active", sep="\t")


@keys.command()
def revoke(name: Name, home: Home = None, config: Config = None) -> None:
    """Refuse a key from now on. What it stored is kept."""
    _open(home, config).revoke(name)


@keys.command()
def replace(name: Name, home: Home = None, config: Config = None) -> None:
    """Print a new key that takes over what an old one stored. The old one is refused from now on."""
    print(_open(home, config).replace(name))


def _open(home: Path | None, config: Path | None) -> "Keys":
    from voirdire.service.database import open_database
    from voirdire.service.keys import Keys
    from voirdire.service.settings import load_settings

    return Keys(open_database(load_settings(home, config)))
