"""The class of each page, imported on first use so that the window appears at once."""

from collections.abc import Callable

from painscope.gui.page import Page
lazy from painscope.gui.clips.page import ClipsPage
lazy from painscope.gui.monitor.page import MonitorPage
lazy from painscope.gui.rate.page import RatePage
lazy from painscope.gui.review.page import ReviewPage
lazy from painscope.gui.train.page import TrainPage

# Without the lambdas, building this dictionary would resolve every lazy import.
_LOADERS: dict[str, Callable[[], type[Page]]] = {
    "Clips": lambda: ClipsPage,
    "Rate": lambda: RatePage,
    "Train": lambda: TrainPage,
    "Review": lambda: ReviewPage,
    "Monitor": lambda: MonitorPage,
}


def load_page_class(name: str) -> type[Page]:
    return _LOADERS[name]()
