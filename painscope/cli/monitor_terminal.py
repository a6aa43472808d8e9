"""The monitor in a terminal: a line of status, a bell, and commands typed while it runs."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from rich.console import Console
from rich.live import Live
from rich.text import Text

from painscope.engine.monitoring.monitor import Monitor
from painscope.engine.monitoring.status import NOT_A_DEVICE, Summary
from painscope.predictions.alerts import Kind
from painscope.predictions.curve import reading_names
from painscope.progress import Progress

_KEYS = 'Enter acknowledges alerts; "rest" captures the rest face again; other text is a marker.'
_PAIN_BELL_S, _TECHNICAL_BELL_S = 1.0, 8.0


def run_in_terminal(monitor: Monitor) -> Summary:
    console = Console(stderr=True, soft_wrap=True)
    console.print(Text(f"{NOT_A_DEVICE}\n{_KEYS}"))
    stage, rung_at = "", 0.0

    def on_progress(progress: Progress) -> None:
        nonlocal stage, rung_at
        stage = progress.stage
        unheard = [alert.kind for alert in monitor.status.alerts if not alert.acknowledged]
        every_s = _PAIN_BELL_S if Kind.PAIN in unheard else _TECHNICAL_BELL_S
        if unheard and time.monotonic() - rung_at > every_s:
            rung_at = time.monotonic()
            console.bell()

    def on_event(event: object) -> None:
        with suppress(BrokenPipeError):  # The patient is still watched when a pager closes.
            print(event, flush=True)

    monitor.on_event = on_event
    Thread(target=_obey_input, args=(monitor,), daemon=True).start()
    line = Live(
        console=console,
        get_renderable=lambda: _status_line(monitor, stage),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    with _stop_on_signals() as stop, line:
        return monitor.run(progress=on_progress, cancel=stop)


def _status_line(monitor: Monitor, stage: str) -> Text:
    status = monitor.status
    if status.frame is None:
        return Text(stage)
    line = Text()
    for alert in status.alerts:
        style = "bold white on red" if alert.kind is Kind.PAIN else "black on cyan"
        line.append(f" {alert.kind.upper()} ", style).append(" ")
    if status.fault:
        line.append(f"No reading: {status.fault_description}", "bold")
    else:
        line.append(f"Level {status.level}: {reading_names(monitor.card)[status.level]}", "bold")
    return line.append(f"  {status.pace}")


def _obey_input(monitor: Monitor) -> None:
    with suppress(OSError, ValueError):  # There may be no standard input.
        descriptor = sys.stdin.fileno()
        # A shell's background job that read the terminal would be suspended.
        if (
            os.name == "posix"
            and os.isatty(descriptor)
            and os.tcgetpgrp(descriptor) != os.getpgrp()
        ):
            return
        # Unbuffered, since Python cannot exit while a thread waits inside sys.stdin.
        for raw in os.fdopen(descriptor, "rb", buffering=0, closefd=False):
            typed = raw.decode(sys.stdin.encoding, "replace").strip()
            if not typed:
                monitor.acknowledge()
            elif typed.casefold() == "rest":
                monitor.capture_rest()
            else:
                monitor.mark(typed)


@contextmanager
def _stop_on_signals() -> Iterator[Event]:
    stop, numbers = Event(), (signal.SIGINT, signal.SIGTERM)
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
