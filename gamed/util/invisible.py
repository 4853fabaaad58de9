"""Removing characters that draw nothing, because they let two different names look the same."""

import re

# These are Unicode's default ignorable code points, and three characters that fonts leave blank:
# the empty Braille cell, the Khitan filler and the null notehead.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff\u2800\U00016fe4\U0001d159]"
)

# The blocks from Arabic to Sinhala, and then Myanmar, Khmer and Mongolian.
_JOINING = "[\u0600-\u0dff\u1000-\u109f\u1780-\u17b3\u17b6-\u17ff\u1820-\u18aa]"
_EMOJI = (
    "[\u00a9\u00ae\u203c\u2049\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf\u2934\u2935"
    "\u2b05-\u2b55\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
_HAN = "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"

# In these places, an invisible character changes how its neighbours are drawn.
_NEEDED = re.compile(
    "|".join(
        [
            f"(?<={_JOINING})[\u200c\u200d](?=[\u200c\u200d]?{_JOINING})",  # It joins letters.
            f"(?:(?<={_EMOJI})|(?<={_EMOJI}\ufe0f))\u200d(?={_EMOJI})",  # It makes two emoji one.
            f"(?<={_EMOJI})[\ufe0e\ufe0f]",  # It draws a symbol as text, or in colour.
            "(?<=[0-9#*])\ufe0f(?=\u20e3)",  # It draws a keycap.
            f"(?<={_HAN})[\ufe00-\ufe02\U000e0100-\U000e01ef]",  # It picks a form of an ideograph.
            "(?<=[\u1820-\u18aa])[\u180b-\u180d\u180f]",  # It picks a form of a Mongolian letter.
        ]
    )
)


def without_invisible(text: str) -> str:
    """The text with no invisible characters. Use it to compare, since it may not display right."""
    return _INVISIBLE.sub("", text)


def without_needless_invisible(text: str) -> str:
    """The text with only the invisible characters that its script or its emoji need."""
    return _INVISIBLE.sub(lambda char: char[0] if _NEEDED.match(text, char.start()) else "", text)
