"""A job, its clusters, its headline and its explanation must never contradict each other."""

import re

import sineless
from sineless.clustering.algorithms import takes_k
from sineless.report.headlines import headline

_PASSES = ("Found ", "These clusters are real.", "The data has ")
_TONES = {True: "yes", False: "no", None: "open"}


def checked(data, **options):
    """The result of a clustering, which raises if it contradicts itself."""
    result = sineless.cluster(data, progress=False, **options)
    faults = [name for name, holds in _claims(result).items() if not holds]
    assert not faults, (faults, result.verdict.explanation)
    return result


def _claims(result):
    verdict, clusters = result.verdict, result.clusters
    real, words = [one for one in clusters if one.meaningful], verdict.explanation
    is_k_open = takes_k(result.parameters.algorithm) and "algorithm.k" in result.chosen
    top = headline(result._finished)
    return {
        "a job passes if a cluster does": bool(verdict.meaningful) == bool(real),
        "marks follow p-values": all(
            bool(one.meaningful) == (one.p_value is not None and one.p_value <= verdict.alpha)
            for one in (verdict, *clusters)
        ),
        "no cluster beats its job": all(verdict.p_value <= one.p_value for one in real),
        "a chosen k gives only real clusters": not (is_k_open and 0 < len(real) < len(clusters)),
        "a part is not real, and names a larger cluster": all(
            not one.meaningful and one.same_as < one.id
            for one in clusters
            if one.same_as is not None
        ),
        "the headline has the verdict's tone": top.tone == _TONES[verdict.meaningful],
        "the headline counts the real clusters": not real
        or f"Found {len(real):,} " in top.sentence,
        "only a pass is told as one": bool(real) == words.startswith(_PASSES),
        "the explanation counts the real clusters": re.findall(
            r"^(?:Found|The data has) (\d+)", words
        )
        in ([], [str(len(real))]),
    }
