"""What raters choose from, and the training levels that their choices stand for."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from painscope.errors import PainscopeError

MAX_POINTS = 11  # 0 to 10, the longest scale in clinical use: one key and one colour each.
LABEL_KINDS = ("observer", "self-report", "stimulus")


@dataclass(frozen=True)
class Point:
    """One answer that a rater can give."""

    value: int
    name: str
    description: str
    level: int


@dataclass(frozen=True)
class Scale:
    name: str
    points: tuple[Point, ...]  # Values 0, 1, 2 and so on, in order.
    level_names: tuple[str, ...]  # Training levels 0 to N.

    def __post_init__(self) -> None:
        names = {point.name.casefold() for point in self.points}
        if not 2 <= len(self.points) <= MAX_POINTS:
            raise PainscopeError(
                f"A scale has 2 to {MAX_POINTS} levels, not {len(self.points)}; add or merge some."
            )
        if len(names) < len(self.points) or "" in names:
            raise PainscopeError("Two levels share a name or one has none; name each level once.")

    @classmethod
    def from_names(
        cls, name: str, level_names: Sequence[str], descriptions: Sequence[str] = ()
    ) -> Scale:
        """A scale on which each rating is a training level of its own."""
        described = zip(level_names, descriptions or [""] * len(level_names), strict=True)
        points = (Point(at, text, about, at) for at, (text, about) in enumerate(described))
        return cls(name, tuple(points), tuple(level_names))

    @classmethod
    def from_bands(
        cls, name: str, prefix: str, tops: Sequence[int], descriptions: Sequence[str] = ()
    ) -> Scale:
        """A numeric scale trained in bands; `tops` is the highest rating of each band."""
        points: list[Point] = []
        level_names = []
        for level, top in enumerate(tops):
            low, about = len(points), descriptions[level] if descriptions else ""
            level_names.append(f"{prefix} {low}-{top}" if top > low else f"{prefix} {top}")
            points += [Point(value, str(value), about, level) for value in range(low, top + 1)]
        return cls(name, tuple(points), tuple(level_names))

    @property
    def branches(self) -> int:
        return len(self.level_names) - 1

    @property
    def values(self) -> range:
        return range(len(self.points))

    def level_of(self, value: int) -> int:
        if value not in self.values:
            raise PainscopeError(
                f"{value} is not on the {self.name} scale; use 0 to {self.values[-1]}."
            )
        return self.points[int(value)].level

    def describe(self, value: int) -> str:
        """A rating as people read it: "2 moderate", or "7" where the number is its name."""
        name = self.points[value].name
        return name if name == str(value) else f"{value} {name}"

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Scale:
        stored = json.loads(text)
        points = tuple(Point(**point) for point in stored["points"])
        return cls(stored["name"], points, tuple(stored["level_names"]))


PAIN4 = Scale.from_names(
    "pain4",
    ["none", "mild", "moderate", "severe"],
    [
        "No pain expression at any point",
        "A slight frown or narrowing of the eyes",
        "Clearly lowered brows, tight eyes or a raised lip",
        "A full grimace: eyes shut, nose wrinkled, mouth stretched",
    ],
)
NRS = Scale.from_bands(
    "nrs", "NRS", [0, 3, 6, 10], ["No pain", "Mild pain", "Moderate pain", "Severe pain"]
)
FACE3 = Scale.from_names(
    "face3",
    ["relaxed", "tense", "grimacing"],
    [
        "No particular expression",
        "An occasional frown or grimace",
        "Frequent or constant grimace, clenched jaw",
    ],
)
SCALES = {scale.name: scale for scale in (PAIN4, NRS, FACE3)}


def scale_named(name: str) -> Scale:
    """A built-in scale, or a study's own level names from least to most, separated by commas."""
    if "," in name:
        names = [part.strip() for part in name.split(",")]
        return Scale.from_names(",".join(names), names)
    try:
        return SCALES[name.strip().casefold()]
    except KeyError:
        raise PainscopeError(
            f"There is no scale called {name}; use {', '.join(SCALES)}, "
            "or your own level names, such as calm,uneasy,distressed."
        ) from None
