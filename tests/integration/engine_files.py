"""The files that both engines load: the exports of the sample, with rules that are hard to write down."""

import malmoi
from conftest import ROOT

MISSPELT = {
    "게스트하우수": "게스트하우스",
    "김치찌게": "김치찌개",
    "ghxpf": "호텔",
    "ㅈㅈㄷ": "제주도",
}
AWKWARD = [("#숙소,방", "객실=>룸"), ("a\\b", "역슬래시"), ("^^", "웃음")]


def export_files(out, folder):
    review = folder / "decided.csv"
    review.write_text(
        "decision,typed,replacement,kind\naccept,핸드폰,휴대폰,variant\n", encoding="utf-8"
    )
    settings = {"rewrite": {"rules": AWKWARD, "review": review}}
    build = malmoi.build(ROOT / "corpora" / "sample.toml", out=out, settings=settings)
    (folder / "log.txt").write_text("\n".join(MISSPELT), encoding="utf-8")
    build.export("synonyms", folder / "synonyms.txt", queries=folder / "log.txt")
    build.export("nori", folder / "userdict_ko.txt")
    return build.table("documents")["text"].tolist()
