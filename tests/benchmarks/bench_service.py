"""The service under load, and with a second worker. It uses PostgreSQL too where that is installed."""

import json
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles

from tests.benchmarks.measure import report, timed
from tests.service import servers
from tests.service.servers import Site, until

CLIENTS, AUDITS_EACH, SLOW_AUDITS = 20, 10, 12


@contextmanager
def fresh_site(postgres, **config):
    database = {"database": servers.new_database(postgres)} if postgres else {}
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder), lease_seconds=10, **config, **database) as site:
        yield site


def read_status(url, key, id, flag):
    """Time a read every 20 ms while a file exists. This runs in a process of its own, apart from the clients."""
    connection, times = HTTPConnection(url.removeprefix("http://")), []
    while flag.exists() and len(times) < 30_000:
        start = time.perf_counter()
        connection.request("GET", f"/v1/audits/{id}", headers={"Authorization": f"Bearer {key}"})
        reply = connection.getresponse()
        reply.read()
        times.append(1_000 * (time.perf_counter() - start))
        assert reply.status == 200
        time.sleep(0.02)
    return times


def finish(client, request, count):
    ids = [client.start(**request) for _ in range(count)]
    return [
        until(lambda id=id: (audit := client.audit(id))["finished"] and audit, seconds=600, pause=0.5) for id in ids
    ]


def load(name, postgres):
    with fresh_site(postgres) as site, ProcessPoolExecutor(1, get_context("fork")) as reader:
        server, flag = site.serve(), site.folder / "reading"
        clients = [site.client(site.new_key()) for _ in range(CLIENTS)]
        requests = [client.materials() | {"model": "unfair"} for client in clients]
        with site.client() as client:
            [first] = finish(client, client.materials() | {"model": "unfair"}, 1)

        def reading(work):
            flag.touch()
            times = reader.submit(read_status, site.url, site.key, first["id"], flag)
            try:
                done = timed(work)
            finally:
                flag.unlink()
            return times.result(), *done

        idle, *_ = reading(lambda: time.sleep(6))
        with ThreadPoolExecutor(CLIENTS) as pool:
            busy, seconds, groups = reading(lambda: list(pool.map(finish, clients, requests, [AUDITS_EACH] * CLIENTS)))
        audits = [audit for group in groups for audit in group]
        right = [audit for audit in audits if (audit["record"] or {}).get("findings") == first["record"]["findings"]]
        starts = Counter(json.loads(line)["audit"] for line in server.logged().splitlines() if "audit started" in line)
    print(f"{name}: {len(audits)} audits from {CLIENTS} clients in {seconds:.1f} s")
    report("  lost or wrong", CLIENTS * AUDITS_EACH - len({audit["id"] for audit in right}), at_most=0)
    report("  run twice", sum(starts[audit["id"]] != 1 or audit["runs"] != 1 for audit in audits), at_most=0)
    for what, figure in (("median", median), ("95th percentile", lambda times: quantiles(times, n=20)[-1])):
        label = f"  {what} status read, {figure(busy):.1f} ms under load over {figure(idle):.1f} ms idle"
        report(label, figure(busy) / figure(idle), at_most=5)


def scale(name, postgres):
    with fresh_site(postgres, jobs=1) as site:
        site.serve("--no-worker")
        seconds = []
        with site.client() as client:
            request = client.materials() | {"model": "slow"}
            for _ in range(2):
                worker = site.start("worker")
                until(lambda worker=worker: finish(client, request, 2) and "audit finished" in worker.logged())
                seconds.append(timed(lambda: finish(client, request, SLOW_AUDITS))[0])
    print(
        f"{name}: {SLOW_AUDITS} audits of a slow model in {seconds[0]:.1f} s, and with two workers {seconds[1]:.1f} s"
    )
    report("  two workers' throughput over one's", seconds[0] / seconds[1], at_least=1.7)


load("SQLite", None)
if servers.postgres_programs() is None:
    print("skipped: needs PostgreSQL")
    scale("SQLite", None)
else:
    with servers.postgres() as url:
        load("PostgreSQL", url)
        scale("PostgreSQL", url)
