"""Prometheus metrics. Audits and workers are counted in the database, so every server reports the same."""

from collections.abc import Iterator

import sqlalchemy as sa
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from voirdire.service.database import audits, leases
from voirdire.service.shapes import STATUSES


class Metrics(Collector):
    def __init__(self, engine: sa.Engine) -> None:
        self._engine, self.registry = engine, CollectorRegistry()
        self.requests = Histogram(
            "voirdire_request_seconds", "Time to answer.", ["method", "route", "status"], registry=self.registry
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        with self._engine.connect() as connection:
            rows = connection.execute(sa.select(audits.c.status, sa.func.count()).group_by(audits.c.status))
            counts = {row[0]: row[1] for row in rows}
            workers = connection.execute(sa.select(sa.func.count(leases.c.version))).scalar_one()
        family = GaugeMetricFamily("voirdire_audits", "Stored audits.", labels=["status"])
        for status in STATUSES:
            family.add_metric([status], counts.get(status, 0))
        yield family
        yield GaugeMetricFamily("voirdire_workers", "Workers that hold a lease.", value=workers)
