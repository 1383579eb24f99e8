FROM python:3.15-slim AS build
WORKDIR /src
COPY requirements/run.txt requirements/run.txt
RUN python -m venv /opt/sineless && /opt/sineless/bin/pip install --no-cache-dir -r requirements/run.txt
COPY pyproject.toml README.md ./
COPY alembic alembic
COPY app app
COPY sineless sineless
RUN /opt/sineless/bin/pip install --no-cache-dir --no-deps .

FROM python:3.15-slim
RUN useradd --system --uid 10001 --home-dir /data sineless && install -d -o sineless /data
COPY --from=build /opt/sineless /opt/sineless
# Kernels are compiled for the processor that runs them, so their cache lives with the data.
ENV PATH=/opt/sineless/bin:$PATH \
    SINELESS_DATABASE_URL=sqlite:////data/sineless.db \
    NUMBA_CACHE_DIR=/data/cache
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=120s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/ready', timeout=5)"]
ENTRYPOINT ["sineless"]
CMD ["serve", "--host", "0.0.0.0"]
