"""Writes small iCalendar files."""

USUAL = {"UID": "one", "SUMMARY": "Concert", "DTSTART": ";TZID=Europe/Paris:20270305T203000"}


def event(**properties):
    """A value that starts with ; holds its parameters, and None leaves a property out."""
    given = {
        name.replace("_", "-"): str(value)
        for name, value in (USUAL | properties).items()
        if value is not None
    }
    lines = (f"{name}{'' if value.startswith(';') else ':'}{value}" for name, value in given.items())
    return "\r\n".join(["BEGIN:VEVENT", *lines, "END:VEVENT"])


def calendar(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""])
