"""The `glaneur` command. Each command imports its work when it runs, so that `--help` stays quick."""

import atexit
import gc
import sys

import click

from glaneur.cli import (
    alerts,
    backup,
    compare,
    connectors,
    decisions,
    demo,
    digest,
    doctor,
    eval,
    explain,
    export,
    forget,
    importing,
    publish,
    read,
    replay,
    review,
    run,
    services,
    sites,
    status,
    upkeep,
    users,
)
from glaneur.errors import GlaneurError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except GlaneurError as error:
            click.echo(f"glaneur: {error}", err=True)
            ctx.exit(error.exit_status)


@click.group(
    cls=Commands,
    commands=[
        demo.demo,
        *services.COMMANDS,
        run.run,
        publish.release,
        read.read,
        eval.evaluate,
        status.status,
        explain.explain,
        sites.pause,
        sites.resume,
        sites.thaw,
        export.export,
        export.show,
        publish.publish,
        publish.lineage,
        review.review,
        review.decisions,
        *decisions.COMMANDS,
        importing.import_file,
        compare.compare,
        connectors.add,
        connectors.try_site,
        users.user,
        alerts.alerts,
        doctor.doctor,
        backup.backup,
        backup.restore,
        digest.digest,
        replay.replay,
        forget.forget,
        upkeep.maintain,
        upkeep.audit,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="glaneur")
def main() -> None:
    """Collect many small public websites every night, and know each morning whether it worked.

    Start with `glaneur demo`. Settings come from GLANEUR_* variables or from `.env`, and a service
    that is not set is started for you.

    Exit status: 0 fine, 1 something failed or is unhealthy, 2 wrong usage or input.
    """
    # Most of what a command allocates is its imports, and searching those for cycles takes 0.2 s.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # httpx does without its own command line if that will not import, which spares us rich and pygments.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
