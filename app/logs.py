"""The log: a JSON object per line or, on a terminal, readable text."""

import logging
import sys

import structlog


def configure() -> None:
    """Every line gains the request and job ids that are bound where it is written."""
    rendering: list[structlog.typing.Processor] = (
        [structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)]
        if sys.stderr.isatty()
        else [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.processors.TimeStamper("iso"),
                structlog.processors.add_log_level,
                structlog.contextvars.merge_contextvars,
                structlog.stdlib.ExtraAdder(),
                _without_colors,
            ],
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *rendering],
        )
    )
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.captureWarnings(True)
    for library in ("alembic", "dbos", "matplotlib"):
        logging.getLogger(library).setLevel(logging.WARNING)
    # Finding no handler, DBOS would add one with a format of its own.
    logging.getLogger("dbos").addHandler(logging.NullHandler())


def _without_colors(
    _logger: object, _level: str, event: structlog.typing.EventDict
) -> structlog.typing.EventDict:
    event.pop("color_message", None)  # uvicorn's second copy of its message
    return event
