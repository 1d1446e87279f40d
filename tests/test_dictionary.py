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
        "다우니 nng 1.5",
        '"단어","품사","점수"\r\n"다우니","NNG","1.5"\r\n,,\r\n',
    ],
)
def test_a_line_as_people_type_it(tmp_path, text):
    assert words_read(tmp_path, text) == [("다우니", "NNG", 1.5)]


def test_a_word_may_hold_spaces_and_signs(tmp_path):
    words = ["갤럭시 S 24", "A/S", "비타1,000", "c#", "판교 IC", "아이폰 XR"]
    assert words_read(tmp_path, "\n".join(words)) == [(word, "NNP", 0) for word in words]


@pytest.mark.parametrize(
    "text", ["다우니, 샤프란", "다우니,NPP", "품사,단어\nNNP,다우니", "다우니\tNNP\t높음"]
)
def test_what_could_be_misread_is_refused(tmp_path, text):
    with pytest.raises(malmoi.InputError, match="line 1"):
        words_read(tmp_path, text)
