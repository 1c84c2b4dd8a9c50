"""The report's plots, as SVG and PNG.

Every run pays for them, so layouts are fixed, in inches, and a plot that several pages share is drawn once.
They are narrow enough to be read on a phone. Values are fractions, and are shown in percent.
"""

import io
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WIDTH, _RIGHT_MARGIN, _ROW = 4.6, 0.2, 0.22
_DPI = 150
_FONT_SIZE = 9
_LONGEST_NAME, _WIDEST_NAME = 40, 1.9
_INK, _GREY, _RULE = "#1d2733", "#7a8591", "#dfe4ea"
#: Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_SETTINGS = {"k": "k, the labels in each subset", "trees": "trees in each forest"}
_MARKERS = "osD^vP"
_STYLE: dict[Any, Any] = {
    "font.size": _FONT_SIZE,
    "text.parse_math": False,
    "text.hinting": "none",
    "svg.fonttype": "none",  # the viewer's fonts have the glyphs that Matplotlib's lack
    "svg.hashsalt": "pmpsl",  # the same plot gives the same bytes
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": _FONT_SIZE,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "axes.titlepad": 4,
    "axes.edgecolor": _GREY,
    "grid.color": _RULE,
    "xtick.bottom": False,
    "ytick.left": False,
    "xtick.major.pad": 1,
    "ytick.major.pad": 1,
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "axes.spines.left"), False),
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), _INK),
}


class Image(NamedTuple):
    svg: bytes
    png: bytes


class Curve(NamedTuple):
    """Absolute true for each value of a setting, as ``(setting, absolute true)``."""

    name: str
    points: tuple[tuple[int, float], ...]
    best: int | None = None


class Sample(NamedTuple):
    """One method's figures: for each panel, a value for each location."""

    name: str
    panels: tuple[tuple[float, ...], ...]


@lru_cache(maxsize=32)
def bars(names: tuple[str, ...], counts: tuple[int, ...]) -> Image:
    """Proteins for each location, from the top down."""
    with _style():
        labels, left = _fitted(names)
        figure = _figure(_ROW * len(names) + 0.2)
        axes = _axes(figure, left, 0.1, _ROW * len(names))
        rows, longest = range(len(names)), max(*counts, 1)
        axes.set(xlim=(0, 1.18 * longest), ylim=(len(names) - 0.5, -0.5))
        axes.set_axis_off()
        axes.hlines(rows, 0, counts, color=_COLOURS[0], linewidth=11)
        _name_rows(axes, labels)
        for row, count in enumerate(counts):
            axes.text(count + longest / 60, row, f"{count:,}", va="center_baseline")
        return _saved(figure)


@lru_cache(maxsize=32)
def curves(ours: tuple[Curve, ...], published: Curve | None, setting: str) -> Image:
    """Absolute true against ``setting``, which is k or trees, each best ringed."""
    with _style():
        lines = len(ours) + bool(published)
        figure = _figure(2.65 + 0.2 * lines)
        axes = _axes(figure, 0.62, 0.45, 2.05)
        handles, names = [], []
        if published:
            handles += axes.plot(*_in_percent(published), "o--", color=_GREY, markersize=8, mfc="white", lw=1)
            names.append(_legend_name(published, setting))
        for curve, colour, marker in zip(ours, cycle(_COLOURS), cycle(_MARKERS)):
            handles += axes.plot(*_in_percent(curve), color=colour, marker=marker, markersize=4.5, lw=1.5)
            names.append(_legend_name(curve, setting))
            if curve.best is not None:
                best = 100 * dict(curve.points)[curve.best]
                axes.plot(curve.best, best, "o", color=colour, markersize=14, mfc="none", mew=1.5)
        axes.margins(0.06, 0.1)
        axes.locator_params("x", integer=True, min_n_ticks=1, nbins=11, steps=[1, 2, 5, 10])
        axes.locator_params("y", nbins=6, steps=[1, 2, 5, 10])
        axes.ticklabel_format(useOffset=False)
        tried = sorted({value for curve in ours for value, _ in curve.points})
        if setting == "trees" and tried[-1] >= 10 * tried[0] and len(tried) <= 8:
            axes.set_xscale("log")
            axes.set_xticks(tried, map(str, tried))
            axes.minorticks_off()
        axes.grid(axis="y")
        axes.set(xlabel=_SETTINGS[setting], ylabel="absolute true, %")
        axes.xaxis.set_label_coords(0.5, -0.12)
        axes.yaxis.set_label_coords(-0.115, 0.5)
        figure.legend(handles, names, loc="upper left", frameon=False, labelspacing=0.45, borderaxespad=0.1)
        return _saved(figure)


@lru_cache(maxsize=128)
def boxes(titles: tuple[str, ...], samples: tuple[Sample, ...]) -> Image:
    """A panel for each title, with its own scale, and in it a box for each sample."""
    with _style():
        labels, left = _fitted([sample.name for sample in samples])
        height = _ROW * len(samples) + 0.04
        pitch = height + 0.5
        figure = _figure(pitch * len(titles))
        for panel, title in enumerate(titles):
            axes = _axes(figure, left, pitch * (len(titles) - 1 - panel) + 0.24, height)
            axes.set_title(f"{title}, %")
            _draw_boxes(axes, [100 * np.array(sample.panels[panel]) for sample in samples])
            _name_rows(axes, labels)
        return _saved(figure)


def critical_difference(
    ranks: Sequence[tuple[str, float]], groups: Sequence[Sequence[str]], critical: float
) -> Image:
    """Demšar's diagram of average ranks, which come best first. Each of ``groups`` gets a bar."""
    with _style():
        count, half, rank_of = len(ranks), (len(ranks) + 1) // 2, dict(ranks)
        sides = [(*_fitted([name for name, _ in side]), side) for side in (ranks[:half], ranks[half:][::-1])]
        left, right = (margin + 0.3 for _, margin, _ in sides)
        width = max(_WIDTH, left + right + 2)
        first_row = 0.26 + 0.09 * len(groups)
        depth, scale = first_row + _ROW * half, (width - left - right) / max(count - 1, critical)
        figure = _figure(depth + 0.65, width)
        axes = figure.add_axes(
            (0, 0, 1, 1), xlim=(0, width), ylim=(depth, -0.65)
        )  # inches, from the scale down
        axes.set_axis_off()

        def at(rank: Any) -> Any:
            return left + (np.asarray(rank) - 1) * scale

        ticks = range(1, count + 1, int(0.2 / scale) + 1)
        axes.hlines([0, -0.4], left, at([count, 1 + critical]), color=_INK, linewidth=1)
        axes.vlines(at(ticks), -0.06, 0, color=_INK, linewidth=1)
        axes.vlines(at([1, 1 + critical]), -0.44, -0.36, color=_INK, linewidth=1)
        axes.text(left, -0.49, f"critical difference {critical:.2f}")
        for tick in ticks:
            axes.text(at(tick), -0.1, str(tick), ha="center")
        for (labels, _, side), end, outward in zip(
            sides, (at(1) - 0.35, at(count) + 0.35), (-1, 1), strict=True
        ):
            inner, outer = ("left", "right")[::-outward]
            for row, (label, (_, rank)) in enumerate(zip(labels, side, strict=True)):
                y = first_row + _ROW * row
                axes.plot([at(rank), at(rank), end], [0, y, y], color=_GREY, linewidth=0.8)
                axes.text(end + 0.05 * outward, y, label, ha=outer, va="center_baseline")
                axes.text(end, y - 0.03, f"{rank:.2f}", ha=inner, size=_FONT_SIZE - 2)
        for row, group in enumerate(groups, 1):
            ends = at([rank_of[group[0]], rank_of[group[-1]]]) + np.array([-0.04, 0.04])
            axes.hlines(0.03 + 0.09 * row, *ends, color=_COLOURS[0], linewidth=3.5, zorder=3)
        return _saved(figure)


def _draw_boxes(axes: "Axes", rows: Sequence[np.ndarray]) -> None:
    """Three collections cost a fraction of the seven artists for each box that ``Axes.boxplot`` makes."""
    from matplotlib.cbook import boxplot_stats
    from matplotlib.collections import LineCollection, PolyCollection

    lines: list[list[tuple[float, float]]] = []
    outlines, colours, dots = [], [], []
    for row, (values, colour) in enumerate(zip(rows, cycle(_COLOURS))):
        if len(values):
            box, top, bottom = boxplot_stats(values)[0], row - 0.3, row + 0.3
            outlines.append([(box["q1"], top), (box["q3"], top), (box["q3"], bottom), (box["q1"], bottom)])
            lines += [
                [(box["whislo"], row), (box["q1"], row)],
                [(box["q3"], row), (box["whishi"], row)],
                [(box["med"], top), (box["med"], bottom)],
            ]
            colours.append(colour)
            dots += [(value, row) for value in np.unique(box["fliers"])]
    fills = [f"{colour}55" for colour in colours]
    axes.add_collection(PolyCollection(outlines, facecolors=fills, edgecolors=colours), autolim=False)
    axes.add_collection(LineCollection(lines, colors=_INK, linewidths=[0.8, 0.8, 1.8]), autolim=False)
    axes.plot(*np.reshape(dots, (-1, 2)).T, "o", color=_INK, markersize=3, mfc="none", mew=0.7)
    every = np.concatenate(rows)
    low, high = (every.min(), every.max()) if len(set(every)) > 1 else (every.min(initial=0), 100)
    margin = 0.03 * (high - low)
    axes.set(xlim=(low - margin, high + margin), ylim=(len(rows) - 0.4, -0.6))
    axes.locator_params("x", nbins=6, steps=[1, 2, 5, 10])
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.yaxis.set_visible(False)
    axes.grid(axis="x")


def _in_percent(curve: Curve) -> tuple[list[int], list[float]]:
    return [k for k, _ in curve.points], [100 * value for _, value in curve.points]


def _legend_name(curve: Curve, setting: str) -> str:
    name = _shortened(curve.name, _LONGEST_NAME)
    return name if curve.best is None else f"{name}: best {setting} = {curve.best}"


def _name_rows(axes: "Axes", labels: Sequence[str]) -> None:
    """Plain texts, which cost far less than ticks."""
    for row, label in enumerate(labels):
        axes.text(-0.02, row, label, ha="right", va="center_baseline", transform=axes.get_yaxis_transform())


def _fitted(names: Sequence[str]) -> tuple[list[str], float]:
    """The names cut to fit the left margin, and the margin that they then need."""
    labels = []
    for name in names:
        length = min(len(name), _LONGEST_NAME)
        while (width := _inches(label := _shortened(name, length))) > _WIDEST_NAME:
            length = int(length * _WIDEST_NAME / width)
        labels.append(label)
    return labels, max(map(_inches, labels)) + 0.2


def _shortened(name: str, length: int) -> str:
    """One line that XML can hold. The middle goes, since long names often differ only at their end."""
    if len(name) > length:
        tail = length // 3
        name = f"{name[: length - tail - 1]}…{name[len(name) - tail :]}"
    return "".join(letter if letter.isprintable() else " " for letter in name)


@lru_cache(maxsize=256)
def _inches(label: str) -> float:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    return text_to_path.get_text_width_height_descent(label, FontProperties(), ismath=False)[0] / 72


@contextmanager
def _style() -> Iterator[None]:
    """Our settings in place of the user's, and no remarks on glyphs, font caches or read-only folders."""
    log, silence = logging.getLogger("matplotlib"), logging.NullHandler()
    log.addHandler(silence)
    try:
        import matplotlib

        settings: dict[Any, Any] = dict(matplotlib.rcParamsDefault.items())
        del settings["backend"]  # which rc_context would not put back
        with matplotlib.rc_context(settings | _STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            yield
    finally:
        log.removeHandler(silence)


def _figure(height: float, width: float = _WIDTH) -> "Figure":
    from matplotlib.figure import Figure

    return Figure((width, height))


def _axes(figure: "Figure", left: float, bottom: float, height: float) -> "Axes":
    tall = figure.get_figheight()
    return figure.add_axes((left / _WIDTH, bottom / tall, 1 - (left + _RIGHT_MARGIN) / _WIDTH, height / tall))


def _saved(figure: "Figure") -> Image:
    svg, png = io.BytesIO(), io.BytesIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    figure.savefig(png, format="png", dpi=_DPI, pil_kwargs={"compress_level": 1})
    return Image(svg.getvalue(), png.getvalue())
