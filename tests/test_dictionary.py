import pandas as pd
import pytest

import malmoi
from conftest import TOKENISED


def words_read(tmp_path, text):
    (tmp_path / "words.txt").write_text(text, encoding="cp949")
    settings = TOKENISED | {"morphemes.dictionary": tmp_path / "words.txt"}
    built = malmoi.build(
        pd.DataFrame({"text": ["글"]}), out=tmp_path / "out", only="morphemes", settings=settings
    )
    return list(built.settings("morphemes").dictionary)


@pytest.mark.parametrize(
    "text",
    [
        "다우니\tNNG\t1.5  # 섬유유연제",
        "다우니,NNG,1.5",
        "다우니; nng; 1.5",
        "sep=;\n# 목록\nword; tag; score\n다우니;NNG;1.5",
        "다우니/NNG 1.5",
        "사전 목록\n비고,점수,품사,단어\n새것,1.5,NNG,다우니",
        "다우니 nng 1.5",
        '"단어","품사","점수"\r\n"다우니","NNG","1.5"\r\n,,\r\n',
    ],
)
def test_a_line_as_people_type_it(tmp_path, text):
    assert words_read(tmp_path, text) == [("다우니", "NNG", 1.5)]


def test_a_word_may_hold_spaces_and_signs(tmp_path):
    words = ["갤럭시 S 24", "A/S", "비타1,000", "c#", "판교 IC", "아이폰 XR"]
    assert words_read(tmp_path, "\n".join(words)) == [(word, "NNP", 0) for word in words]


@pytest.mark.parametrize("text", ["다우니, 샤프란", "다우니,NPP", "다우니\tNNP\t높음"])
def test_what_could_be_misread_is_refused(tmp_path, text):
    with pytest.raises(malmoi.InputError, match="line 1"):
        words_read(tmp_path, text)


def test_the_lines_of_kiwis_own_dictionaries_work(build_texts, tmp_path):
    lines = [
        "기위\t키위/NNG",
        "사겼다\t사귀/VV + 었/EP + 다/EF\t1.0",
        "요$\t뇽/EF\t-3",
        "스럽\tXSA-I",
        "싶\tVX-I",
        "이\tVCP",
    ]
    path = tmp_path / "words.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    settings = {"morphemes.dictionary": path}
    built = build_texts(
        ["기위 주스", "둘이 사겼다", "밥을 먹어뇽"], only="terms", settings=settings
    )
    assert {"기위", "사귀다", "먹다"} <= set(built.table("vocabulary")["term"])
    assert built.analyze("둘이 사겼다")["form"].tolist()[-3:] == ["사귀", "었", "다"]
    assert built.analyze("밥을 먹어뇽")["tag"].tolist()[-1] == "EF"

    path.write_text("뀨뛟\t뀨쁗/NNG", encoding="utf-8")
    with pytest.raises(malmoi.InputError, match='Kiwi refuses "뀨뛟'):
        build_texts(["글"], only="terms", settings=settings)
