"""One clustering from start to finish: objects, clusters, members, scores and the verdict."""

from app.analysis.parameters import Recipe
from app.analysis.pipeline.motif_mode import cluster_motifs
from app.analysis.pipeline.outcome import Outcome
from app.analysis.pipeline.partition_modes import cluster_all
from app.analysis.progress import Progress, silent
from app.analysis.recordings import Recordings
from app.analysis.seasons import without_season


def cluster(data: Recordings, recipe: Recipe, progress: Progress = silent) -> Outcome:
    """`recipe` has its mode and normalization settled."""
    data = without_season(data, recipe.season)
    outcome = (cluster_motifs if recipe.windows.mode == "motif" else cluster_all)(
        data, recipe, progress
    )
    if recipe.season:
        outcome.notes.insert(
            0, f"Each series' mean cycle of {recipe.season} steps was removed first."
        )
    if data.channels > 1:
        outcome.notes.append(
            f"The {data.channels} channels were normalised apart and compared together."
        )
    return outcome
