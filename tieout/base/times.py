"""Records keep times as their source wrote them; these turn them into instants and back."""

from datetime import UTC, datetime
from functools import lru_cache


@lru_cache(maxsize=4096)
def moment(time: str) -> datetime:
    """An ISO 8601 date or time. One without an offset is taken as UTC."""
    try:
        parsed = datetime.fromisoformat(time.strip().upper())
    except ValueError:
        raise ValueError(f"{time[:40]!r} is not an ISO 8601 time, such as 2026-09-01T14:30:00Z") from None
    if not 1 < parsed.year < 9999:  # a placeholder, beyond which nothing could be reckoned
        parsed = parsed.replace(year=2 if parsed.year == 1 else 9998)
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


@lru_cache(maxsize=4096)
def day(time: str) -> str:
    """The calendar date on the source's own clock."""
    return moment(time).date().isoformat()


def stamp(instant: datetime) -> str:
    """Tieout's own spelling, which sorts as text in time order."""
    return instant.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def has_zone(time: str) -> bool:
    return datetime.fromisoformat(time.strip().upper()).tzinfo is not None
