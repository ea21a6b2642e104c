"""Names and URLs from templates such as "/{word}/{hex32}.php?id={n4}"."""

import re
import string
from random import Random

WORDS = re.findall(
    r"\w+",
    """acorn amber anchor aspen atlas badge basil beach birch bloom brass breeze brook cabin canyon cedar chalk cider
    cliff cloud clover comet copper coral crane daisy delta drift dune eagle ember fable falcon fern field flint forest
    frost garden ginger glade grain grove harbor hazel heron honey iris island ivory jade juniper kite lagoon lantern
    lark lemon lilac linen lotus maple marble meadow mint moss nectar north oak ocean olive opal orbit otter pearl
    pebble pepper pine plum pond prairie quartz quill raven reed ridge river robin sage sand shore silver slate spruce
    stone summit thistle tide timber trail tulip valley velvet violet walnut willow winter wren""",
)
ALPHABETS = {
    "n": string.digits,
    "hex": "0123456789abcdef",
    "letters": string.ascii_lowercase,
    "mixed": string.ascii_letters + string.digits,
}


def fill(template: str, random: Random) -> str:
    def draw(field: re.Match[str]) -> str:
        alphabet, length = field.groups()
        return "".join(random.choices(ALPHABETS[alphabet], k=int(length))) if length else random.choice(WORDS)

    return re.sub(r"\{([a-z]+)(\d*)\}", draw, template)
