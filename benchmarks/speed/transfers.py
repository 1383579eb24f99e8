"""Uploads, members and reports. An upload is parsed and stored; its peer only parses."""

import gzip
import io
import json
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.speed import inputs
from benchmarks.speed.table import Case, Trial
from tests.files import npy


def _frame(rows):
    times = pd.date_range("2020-01-01", periods=rows, freq="min")
    return pd.DataFrame({"time": times, "value": inputs.walk(rows).round(4)})


def _written(write, **options):
    buffer = io.BytesIO()
    write(buffer, index=False, **options)
    return buffer.getvalue()


def _wide(values):
    return pd.DataFrame(inputs.walk(values).round(4).reshape(-1, 100))


def _ts(values):
    header = "@problemName walks\n@univariate true\n@classLabel true a\n@data\n"
    return (
        header + _wide(values).to_csv(None, header=False, index=False, lineterminator=":a\n")
    ).encode()


def _upload(work, unit, make, read, usual=100_000, media_type="application/octet-stream"):
    def prepare(server, size):
        content = make(size)
        headers = {"content-type": media_type}

        def send():
            answer = server.http.post("/v1/datasets", content=content, headers=headers)
            return answer.raise_for_status().json()

        def count(stored, _theirs):
            return "every value" if stored["value_count"] == size else "VALUES DIFFER"

        return Trial(
            send, {name: lambda r=r: r(io.BytesIO(content)) for name, r in read.items()}, count
        )

    return Case(f"Upload, {work}", usual, unit, prepare)


def _sliding_job(server, steps):
    options = {
        "windows": {"mode": "sliding", "length": 32},
        "algorithm": {"name": "kmeans", "k": 4},
    }
    return server.run(data=server.upload(_written(_frame(steps).to_parquet)), **options)


def members(form, server, steps):
    job = _sliding_job(server, steps)
    path = f"/v1/jobs/{job['id']}/members"

    def as_csv():
        return server.http.get(path, params={"format": "csv"}).content

    def as_json():
        cursor = b"0"
        while cursor != b"null":
            page = server.http.get(path, params={"limit": 100_000, "cursor": cursor.decode()})
            cursor = page.content[-30:].rpartition(b":")[2].strip(b'"}')

    table = pd.read_csv(io.BytesIO(as_csv()), parse_dates=["start_time", "end_time"])
    if form == "CSV":
        return Trial(as_csv, {"pandas": partial(table.to_csv, index=False)})
    return Trial(as_json, {"pandas": partial(table.to_json, orient="records", date_format="iso")})


def report(server, steps):
    job = _sliding_job(server, steps)
    return Trial(
        lambda: server.http.get(f"/v1/jobs/{job['id']}/report").raise_for_status().content,
        agreement=lambda page, _: f"{len(page) / 1e3:.0f} kB",
    )


_DATED = {"pandas": partial(pd.read_csv, parse_dates=["time"])}
CASES = {
    "csv": _upload("CSV with times", "rows", lambda n: _written(_frame(n).to_csv), _DATED),
    "csv-bare": _upload(
        "one bare column",
        "rows",
        lambda n: _written(_frame(n).value.to_csv),
        {"pandas": pd.read_csv},
    ),
    "csv-european": _upload(
        "semicolons, day first",
        "rows",
        lambda n: _written(_frame(n).to_csv, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M"),
        {"pandas": partial(_DATED["pandas"], sep=";", decimal=",", date_format="%d.%m.%Y %H:%M")},
        usual=200_000,
    ),
    "gzip": _upload(
        "gzipped CSV",
        "rows",
        lambda n: gzip.compress(_written(_frame(n).to_csv), 6),
        {"pandas": partial(_DATED["pandas"], compression="gzip")},
    ),
    "tsv-rows": _upload(
        "TSV, a series per row",
        "values",
        lambda n: _written(_wide(n).to_csv, sep="\t", header=False),
        {"pandas": partial(pd.read_csv, sep="\t", header=None)},
        usual=1_000_000,
    ),
    "xlsx": _upload(
        ".xlsx",
        "rows",
        lambda n: _written(_frame(n).to_excel),
        {"pandas": partial(pd.read_excel, engine="calamine")},
        usual=20_000,
    ),
    "parquet": _upload(
        "Parquet", "rows", lambda n: _written(_frame(n).to_parquet), {"pandas": pd.read_parquet}
    ),
    "npy": _upload(".npy", "values", lambda n: npy(inputs.walk(n)), {"NumPy": np.load}),
    "ts": _upload(".ts", "values", _ts, {}),
    "json": _upload(
        "JSON",
        "values",
        lambda n: json.dumps({"values": inputs.walk(n).round(4).tolist()}).encode(),
        {"pandas": pd.read_json},
        media_type="application/json",
    ),
    **{
        f"members-{form.lower()}": Case(f"Members, {form}", 100_000, "rows", partial(members, form))
        for form in ("CSV", "JSON")
    },
    "report": Case("Report", 100_000, "points", report),
}
