"""The names of the stages, in order."""

STAGES = ("list", "fetch", "capture", "extract", "check", "normalise", "publish")


def reaches(until: str, stage: str) -> bool:
    return STAGES.index(stage) <= STAGES.index(until)
