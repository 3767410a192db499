import pytest

from tests.service import servers
from tests.support import THOROUGH


@pytest.fixture(scope="session")
def thorough():
    if not THOROUGH:
        pytest.skip("slow: set VOIRDIRE_THOROUGH=1, or run `make test-service`")


@pytest.fixture(scope="session")
def postgres(thorough):
    if servers.postgres_programs() is None:
        pytest.skip("needs PostgreSQL's server programs (initdb and postgres)")
    with servers.postgres() as url:
        yield url


@pytest.fixture(scope="session")
def sqlite_site(tmp_path_factory):
    yield from _usual(tmp_path_factory.mktemp("sqlite"))


@pytest.fixture(scope="session")
def postgres_site(tmp_path_factory, postgres):
    yield from _usual(tmp_path_factory.mktemp("postgres"), database=servers.new_database(postgres))


@pytest.fixture(params=["sqlite", "postgres"])
def site(request):
    return request.getfixturevalue(f"{request.param}_site")


@pytest.fixture
def client(site):
    """A client with a new key, which so far has stored nothing."""
    with site.client(site.new_key()) as client:
        yield client


def _usual(folder, **config):
    limits = servers.UNHURRIED | {"upload_bytes": 3_000_000, "job_megabytes": 800, "queued_audits": 3}
    models = {"token": {"spec": "models.py:tells", "token_variable": "ONE_TOKEN"}}
    models["other"] = {"spec": "models.py:fair", "token_variable": "OTHER_TOKEN"}
    models["driver"] = "models.py:driver"
    secrets = {"ONE_TOKEN": "secret-1", "OTHER_TOKEN": "secret-2", "VOIRDIRE_MODEL_TOKEN": "secret-3"}
    with servers.Site(folder, limits=limits, models=models, **config) as site:
        site.server = site.serve("--demo", env=secrets)
        yield site
