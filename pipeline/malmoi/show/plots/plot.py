"""A finished plot, and what all plots share."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import altair as alt
import pandas as pd
import vl_convert

from malmoi.errors import InputError
from malmoi.show.markup import public
from malmoi.support.files import exporting

COLOURS = ["#2563a8", "#c2571a", "#23805a", "#a23b72", "#6b54b0", "#8a6d0b", "#14808c", "#5b6470"]
_FONTS = "Apple SD Gothic Neo, Malgun Gothic, Noto Sans CJK KR, NanumGothic, sans-serif"
_HANGUL = re.compile("[가-힣ㄱ-ㅣ]")


class Size(NamedTuple):
    """Of a plot, in pixels."""

    width: int
    height: int


NOTEBOOK = Size(520, 360)


class Plot:
    """Shown as SVG whose words stay text.

    So the viewer's own fonts draw the Hangul, and no script is needed.
    `chart` is the Altair chart, and `data` the rows that it shows.
    """

    def __init__(self, chart: Any, data: pd.DataFrame) -> None:
        self.data = data
        self.chart = _styled(chart, padding=12)

    def __repr__(self) -> str:
        return f"<malmoi plot of {len(self.data):,} rows>"

    def svg(self) -> str:
        return _svg(self.chart)

    _repr_svg_ = svg

    def png(self) -> bytes:
        """Drawn with this computer's fonts, at twice the size so that it stays sharp."""
        svg = self.svg()
        if _HANGUL.search(svg) and not _draws_hangul():
            raise InputError(
                "A PNG needs a Korean font, and this computer has none. Install one "
                "(apt-get install fonts-nanum) and start Python again, or save the plot as .svg."
            )
        return bytes(vl_convert.svg_to_png(svg, scale=2))

    def save(self, path: str | Path) -> None:
        """As SVG or PNG, by the name's ending."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".svg", ".png"):
            raise InputError(
                f"{path} does not end in .svg or .png. For another format, call plot.chart.save."
            )
        picture = self.png() if suffix == ".png" else self.svg().encode()
        with exporting(path) as draft:
            draft.write_bytes(picture)


class Panels(Plot):
    """Small charts by their titles, in a grid. `note` says what was left out."""

    def __init__(
        self, charts: Mapping[str, Any], data: pd.DataFrame, columns: int, note: str = ""
    ) -> None:
        titled = [
            chart.properties(title=alt.Title(title, limit=240)) for title, chart in charts.items()
        ]
        heading = alt.Title(note, fontWeight="normal")
        grid = alt.concat(*titled, columns=columns, spacing=24, title=heading)
        super().__init__(grid.resolve_scale(x="independent", y="independent"), data)
        self.note = note
        self._charts = charts

    def svgs(self) -> dict[str, str]:
        """Each chart on its own, for a page that arranges them to fit its width."""
        return {title: _svg(_styled(chart, padding=2)) for title, chart in self._charts.items()}


def _styled(chart: Any, padding: int) -> Any:
    return (
        chart.configure(font=_FONTS, aria=False, padding=padding, background="white")
        .configure_view(stroke=None)
        .configure_axis(
            gridColor="#eceff3", labelFontSize=12, titleFontSize=12, titleFontWeight="normal"
        )
    )


def _svg(chart: Any) -> str:
    return str(vl_convert.vegalite_to_svg(chart.to_dict(), allowed_base_urls=[]))


def _draws_hangul() -> bool:
    """Without a Korean font, every syllable comes out as the same box, or as nothing."""
    pictures = set()
    for syllable in "가을":
        text = f'<text y="16" font-size="16" font-family="{_FONTS}">{syllable}</text>'
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">{text}</svg>'
        pictures.add(vl_convert.svg_to_png(svg))
    return len(pictures) > 1


def showable(frame: pd.DataFrame) -> pd.DataFrame:
    """Without the rows that hold a private detail.

    A label may be one, and so may a term of tokenised text.
    """
    shown = frame[frame.map(_is_public).all(axis=1)]
    if shown.empty:
        raise InputError("The collection is too small for this plot.")
    return shown.reset_index(drop=True)


def _is_public(value: object) -> bool:
    return not isinstance(value, str) or public(value) == value
