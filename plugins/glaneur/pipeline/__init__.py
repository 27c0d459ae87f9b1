"""Collects and publishes. `runner` calls the stages in order, and each stage has the file of its name."""

STAGES = ("list", "fetch", "capture", "extract", "check", "normalise", "publish")


def reaches(until: str, stage: str) -> bool:
    return STAGES.index(stage) <= STAGES.index(until)
