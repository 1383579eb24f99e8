from app.analysis.meaningfulness.experiment import parts_of, summarize
from app.analysis.parallel import parallel_map
from app.analysis.progress import silent


def run_experiment(data, reference, plan):
    """The whole experiment in this process."""
    parts = parts_of(data, reference, plan).values()
    return summarize(plan, parallel_map(lambda part: part(silent), parts))
