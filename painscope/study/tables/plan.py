"""What a labels table would change, worked out and checked before anything is changed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from painscope.study.tables.labels import LabelRow, LabelTable
from painscope.study.tables.matching import VideoIndex, ambiguous
from painscope.study.tables.subjects import Listing, Spellings


@dataclass
class Plan[T]:
    listings: dict[T, Listing] = field(default_factory=dict)
    #: The row that counts, for each video and rater.
    answers: dict[tuple[T, str], LabelRow] = field(default_factory=dict)
    #: The video that each row means, by row number.
    videos: dict[int, T] = field(default_factory=dict)
    unknown: list[LabelRow] = field(default_factory=list)
    faults: list[tuple[int, str]] = field(default_factory=list)


def plan_labels[T](
    table: LabelTable,
    index: VideoIndex[T],
    known_subjects: Iterable[str],
    has_withdrawn: Callable[[str], bool],
) -> Plan[T]:
    plan: Plan[T] = Plan(faults=list(table.faults))
    matches = index.find_all(row.video for row in table.rows)
    spelling, rater_spelling = Spellings(known_subjects), Spellings()
    for row in (replace(row, rater=rater_spelling(row.rater)) for row in table.rows):
        found = matches[row.video]
        if len(found) > 1:
            plan.faults.append((row.line, ambiguous(row.video)))
        elif found:
            plan.videos[row.line] = video = found[0]
            listing = plan.listings.setdefault(video, Listing())
            fault = listing.add(spelling(row.subject), row.attributes)
            if not fault and "label" in table.columns:
                fault = _answer(plan, video, row)
            if fault:
                plan.faults.append((row.line, fault))
        elif not has_withdrawn(row.subject):
            plan.unknown.append(row)
    return plan


def _answer[T](plan: Plan[T], video: T, row: LabelRow) -> str | None:
    key = (video, row.rater)
    earlier = plan.answers.get(key)
    if earlier is None or (earlier.value is None and earlier.reason is None):
        plan.answers[key] = row
    elif row.value is not None and row.value != earlier.value:
        remedy = "keep one" if row.rater else "keep one, or name each row's rater"
        return f"'{row.video}' has another label than in row {earlier.line}; {remedy}."
    return None
