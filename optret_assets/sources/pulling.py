"""Pulling a project's sources from the feed that its settings name."""

from collections.abc import Collection

from optret_assets.errors import OptretError
from optret_assets.project import SETTINGS_FILE, ProjectFolder
from optret_assets.sources.downloading import Notify, Progress, Summary
from optret_assets.sources.thetadata import download as thetadata
from optret_assets.sources.wrds import download as wrds


def pull(project: ProjectFolder, again: Collection[str], notify: Notify, on_progress: Progress) -> Summary:
    """Fetch what is missing or unfinished, and the months `again`."""
    settings = project.settings
    if not settings.feed:
        raise OptretError(
            f"{SETTINGS_FILE} has no [wrds] table, and no [thetadata] table.",
            'Add [wrds] with user = "your name", or [thetadata] with `tickers` and `start`.',
        )
    if not settings.pulled_sources:
        raise OptretError("Every source has files of its own.", "Remove from [sources] the ones to pull.")
    pull_from_feed = wrds.pull if settings.wrds else thetadata.pull
    return pull_from_feed(project, again, notify, on_progress)
