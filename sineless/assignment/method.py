"""Placing new data in the clusters of an earlier job."""

import numpy as np

from sineless.assignment.leftovers import is_tiled, list_leftovers
from sineless.assignment.motifs import assign_motifs, differ_in_form, new_calendars
from sineless.assignment.shapes import levels_and_sizes
from sineless.assignment.task import AssignmentResult, ClusterCount, Plan
from sineless.assignment.windows import assign_windows, is_sought
from sineless.data.members import NOISE, Members, take
from sineless.data.time.weekdays import weekday_counts
from sineless.kernels.progress import Progress
from sineless.task import Inputs, Outcome


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[AssignmentResult]:
    source, new = plan.source, plan.new
    is_whole = source.parameters.windows.mode == "whole"
    own, notes = assign_windows(plan, progress) if is_whole else _along_series(plan, progress)
    count, members = len(source.result.clusters), new.given_members(own, is_whole)
    noise, *sizes = np.bincount(members["cluster"] + 1, minlength=count + 1)[: count + 1].tolist()
    weekdays = weekday_counts(new.dataset, own, source.result.lengths)
    if unlisted := np.count_nonzero(members["cluster"] >= count):
        notes = [*notes, f"{unlisted:,} members went to clusters that are too small to be listed."]
    result = AssignmentResult(
        clusters=[
            ClusterCount(id=index, size=size, weekdays=weekdays[index])
            for index, size in enumerate(sizes)
        ],
        member_count=len(members["cluster"]),
        noise_count=noise,
        notes=[*new.given.warnings, *new.notes, *notes],
    )
    return Outcome(result, members)


def _along_series(plan: Plan, progress: Progress) -> tuple[Members, list[str]]:
    """The windows or occurrences, and all that lies between them."""
    source, new = plan.source, plan.new
    options = source.parameters.windows
    if differ_in_form(source):
        calendars = new_calendars(plan)
        members, notes = assign_motifs(plan, calendars, progress), list[str]()
        starts_anywhere = not any(calendars)
    else:
        members, notes = assign_windows(plan, progress)
        starts_anywhere = is_sought(source, new)
    # Where shapes fill the data, a poor match would only break up what is left.
    if starts_anywhere and source.derived(is_tiled):
        members = take(members, members["cluster"] != NOISE)
    takes_parts = starts_anywhere and source.result.has_own_lengths and not options.min_length
    rest = list_leftovers(plan, members, takes_parts, progress)
    for some in (members, rest):
        if some and source.result.has_levels and "level" not in some:
            some |= levels_and_sizes(new.data, some)
    return (_merged(members, rest), [*notes, *_about(rest)]) if rest else (members, notes)


def _merged(members: Members, rest: Members) -> Members:
    blank = np.zeros(len(members["start"]), np.int64)
    both = {name: np.append(members.get(name, blank), rest[name]) for name in members | rest}
    return take(both, np.lexsort([both["start"], both["series"]]))


def _about(rest: Members) -> list[str]:
    cut_short = np.count_nonzero(rest.get("reason", 0))
    counts = {
        "pieces of the data between whole members were given to their nearest cluster, and have "
        "lengths of their own.": np.count_nonzero(rest["cluster"] != NOISE),
        "pieces of about a shape's length hold no match. They are listed with cluster -1 and their "
        "distance to the nearest cluster.": np.count_nonzero(rest["cluster"] == NOISE) - cut_short,
        "pieces are like part of a cluster, but are cut short by a gap or an end of the data. They "
        "are listed with cluster -1 and the reason `too_short`.": cut_short,
    }
    return [f"{count:,} {text}" for text, count in counts.items() if count]
