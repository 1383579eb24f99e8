"""The ways in that a case can be timed through. Each gives jobs in the API's form."""

import os
import tempfile
from contextlib import contextmanager, nullcontext

import numpy as np
import pandas as pd

import sineless
from benchmarks.speed.inputs import half_hours
from tests.files import npy
from tests.server import Server


class Http(Server):
    def hold(self, array, layout="rows"):
        return self.upload(npy(array), **({"layout": layout} if array.ndim == 2 else {}))

    def inline(self, rows):
        return {"series": rows.tolist()}

    def dated(self, values, first_day):
        times = half_hours(first_day, len(values)).strftime("%FT%T")
        return {"values": values.tolist(), "times": times.tolist()}

    def clusters(self, job):
        table = self.http.get(f"/v1/jobs/{job['id']}/members?format=csv").text.splitlines()
        return np.loadtxt(table[1:], int, delimiter=",", usecols=3)

    def workers(self):
        return [child.pid for child in self.children()]

    @property
    def front(self):
        return self.process.pid


class _Job(dict):
    def __missing__(self, _result):
        return self["id"].to_dict()  # only when asked for, so that it is not timed


class InProcess:
    """A result stands in for its job's id. Reading the array is part of each call."""

    front = os.getpid()

    def hold(self, array, layout="rows"):
        return array

    def inline(self, rows):
        return rows

    def dated(self, values, first_day):
        return pd.Series(values, half_hours(first_day, len(values)))

    def run(self, kind="clustering", job_id=None, **request):
        call = {"clustering": "cluster", "assignment": "assign"}.get(kind, kind)
        return _Job(id=getattr(job_id or sineless, call)(**request, progress=False))

    def members(self, job):
        return job["id"].members.to_dicts()

    def clusters(self, job):
        return job["id"].labels

    def workers(self):
        return []


@contextmanager
def opened(in_process):
    with (
        tempfile.TemporaryDirectory() as folder,
        nullcontext(InProcess()) if in_process else Http(folder) as interface,
    ):
        yield interface
