"""One color for each cluster, the same in every chart."""

# The first six stay apart under the common kinds of color blindness.
CLUSTERS = (
    "#1f6fc4",
    "#e07b00",
    "#0e9673",
    "#c2418c",
    "#6b4fc8",
    "#a38a00",
    "#18a5c9",
    "#d1402f",
    "#5f9b1f",
    "#8c5a3c",
    "#e583b4",
    "#1d3f73",
)
MOST_SHOWN = len(CLUSTERS)
SMALLER = "#566070"  # every cluster after those
NOISE = "#c3c8d0"
CHANCE = "#7b8494"
UNUSUAL, EXPECTED = "#c8321e", "#1f6fc4"
INK = "#1b2330"


def color_of(cluster: int) -> str:
    return NOISE if cluster < 0 else CLUSTERS[cluster] if cluster < MOST_SHOWN else SMALLER


def darker(color: str) -> str:
    """For a center, which has to stand out from members of its own color."""
    return "#" + bytes(part * 3 // 4 for part in bytes.fromhex(color[1:])).hex()
