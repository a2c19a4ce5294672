"""A time zone made of the UTC offsets that a file states, which change where summer time starts or ends."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo


class StatedZone(tzinfo):
    """A time in it has the earliest offset. A moment converted to it takes the offset of the last stamp."""

    def __init__(self, stamps: Sequence[datetime] = ()) -> None:
        self._stamps = stamps

    def utcoffset(self, _: datetime | None) -> timedelta | None:
        return self._stamps[0].utcoffset()

    def dst(self, _: datetime | None) -> None:
        return None

    def tzname(self, _: datetime | None) -> None:
        return None

    def fromutc(self, moment: datetime) -> datetime:
        moment = moment.replace(tzinfo=UTC)
        return moment.astimezone(self._stamps[max(bisect_right(self._stamps, moment) - 1, 0)].tzinfo)


def with_stated_zone(moments: Iterable[datetime]) -> datetime:
    """The earliest, in a zone that follows the others' offsets if they differ."""
    stamps = sorted(moments)
    return (
        stamps[0].replace(tzinfo=StatedZone(stamps))
        if len({x.utcoffset() for x in stamps}) > 1
        else stamps[0]
    )
