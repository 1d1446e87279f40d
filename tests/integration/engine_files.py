"""The files that both engines load: the exports of the sample, with rules that are hard to write down."""

import malmoi
from conftest import ROOT

MISSPELT = {
    "게스트하우수": "게스트하우스",
    "김치찌게": "김치찌개",
    "ghxpf": "호텔",
    "ㅈㅈㄷ": "제주도",
}
# nori drops a part of each: an ending, a suffix, or a syllable that it takes for an adverb.
RULES = {
    "깨끝하다": "깨끗하다",
    "맛잇어요": "맛있어요",
    "tkwkdsla": "사장님",
    "꼬데기": "고데기",
    "마뗑큄": "마뗑킴",
    "슬렉스": "슬랙스",
    "캐쥬얼": "캐주얼",
    "엘지그램": "LG그램",
}
VARIANTS = {"핸드폰": "휴대폰", "뽀그리": "뽀글이"}
AWKWARD = [("#숙소,방", "객실=>룸"), ("a\\b", "역슬래시"), ("^^", "웃음")]


def export_files(out, folder):
    review = folder / "decided.csv"
    rows = [f"accept,{word},{usual},variant" for word, usual in VARIANTS.items()]
    review.write_text("\n".join(["decision,typed,replacement,kind", *rows]), encoding="utf-8")
    settings = {
        "rewrite": {"rules": [*AWKWARD, *RULES.items()], "review": review},
        "morphemes": {"dictionary": ["LG그램"]},
    }
    build = malmoi.build(
        ROOT / "corpora" / "sample.toml", out=out, settings=settings, only="rewrite"
    )
    (folder / "log.txt").write_text("\n".join(MISSPELT), encoding="utf-8")
    build.export("synonyms", folder / "synonyms.txt", queries=folder / "log.txt")
    build.export("nori", folder / "userdict_ko.txt")
    return build.table("documents")["text"].tolist()
