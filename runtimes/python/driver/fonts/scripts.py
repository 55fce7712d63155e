"""Which text cannot be drawn by putting one character's glyph after another."""

import re

SHAPED = re.compile("[\u0900-\u109f\u1780-\u17ff]")
"""The scripts of India and South-East Asia, whose letters combine and change places."""

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
"""Hebrew, Arabic and their neighbours."""
