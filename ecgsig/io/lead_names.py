"""What of a signal's heading may be shown. The rest could be a person's name or birth date."""

import re
from functools import lru_cache

from ecgsig.io.kinds import ECG_WORD, is_signal_word, kind_of, standard_name

_WORD = re.compile(r"\d+(?:[-./]\d+)+|[^\W_]+")  # A date stays whole.
_HARMLESS = re.compile(
    r"\d{1,3}|[a-z]|[a-z]{1,2}\d{1,3}|[a-z]{3}100[a-d]|"  # Electrodes, and BIOPAC's amplifiers.
    r"[rl][al]|ref|gnd|pol|mod(ified)?|neg|bipolar|filtered|raw|[mu]v|bits?|record|stream|interval|heart|"
    r"ableitung|d[eé]rivation|nehb|frank|easi|limb|chest|thorax|brust|herz|cardiac|"
    r"(elapsed|time(stamp)?|stamp|zeit|temps|date|clock|index|counter|samples?)"
)


@lru_cache(maxsize=1024)
def shown_name(heading: str, otherwise: str) -> str:
    """The heading if each word is known, else those words that name its signal, else ``otherwise``."""
    words = _WORD.findall(heading)
    if words and (standard_name(heading) or all(map(_is_known, words))):
        return heading
    kept: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        is_its_number = kept[-1:] == [before] and not before.isdigit() and re.fullmatch(r"\d\d?", word)
        if ECG_WORD.search(word.casefold()) and not _is_known(word):
            kept.append("ECG")
        elif is_its_number or (_is_known(word) and kind_of(word) in ("ecg", "other")):
            kept.append(word)
    name = " ".join(kept)
    return name if kept and kind_of(name) == kind_of(heading) else otherwise


def _is_known(word: str) -> bool:
    rest = ECG_WORD.sub("", word.casefold(), count=1)
    return bool(_HARMLESS.fullmatch(rest)) or is_signal_word(rest)
