"""The list of commands. Each imports its job lazily, so that --help appears at once."""

import typer

from painscope.cli import clips, learning, raters
from painscope.cli.demo import demo
from painscope.cli.doctor import doctor
from painscope.cli.exporting import export
from painscope.cli.importing import import_
from painscope.cli.monitor import monitor
from painscope.cli.predicting import predict

app = typer.Typer(
    help="One pain rating per video clip in, a pain reading for every frame out. "
    "With no command, or with a study folder alone, opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.command()(demo)
app.command("import")(import_)
app.command()(learning.train)
app.command()(predict)
app.command()(learning.evaluate)
app.command()(export)
app.command()(monitor)
app.command()(raters.agreement)
app.command()(raters.merge)
app.command()(clips.cut)
app.command()(clips.relink)
app.command()(clips.withdraw)
app.command()(clips.cache)
app.command()(doctor)
