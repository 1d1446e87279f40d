"""What Kiwi's part-of-speech tags mean to malmoi."""

NO_TAG = ""  # the tag of a token that came already tokenised
COMMON_NOUN = "NNG"
PROPER_NOUN = "NNP"
BOUND_NOUN = "NNB"  # 것, 개
NUMERAL = "NR"  # 하나, 삼십
LATIN = "SL"
ROOT = "XR"  # the 깨끗 of 깨끗하다

NOUNS = (COMMON_NOUN, PROPER_NOUN)
NOMINALS = (*NOUNS, BOUND_NOUN, NUMERAL)
PREDICATES = ("VV", "VA")

# What a user dictionary may hold. -I and -R mark irregular and regular inflection.
USER_TAGS = (
    "NNG NNP NNB NR NP VV VA VX VCP VCN MM MAG MAJ IC XR XPN XSN XSV XSA XSM "
    "VV-I VA-I VX-I XSA-I VV-R VA-R VX-R XSA-R JKS JKC JKG JKO JKB JKV JKQ JX JC EP EF EC ETN ETM "
    "SF SP SS SSO SSC SE SO SW SL SH SN SB UN USER0 USER1 USER2 USER3 USER4"
).split()


def is_noun(tag: str) -> bool:
    """A common or proper noun. Tokenised text has no tags, so there every token counts as one."""
    return tag in NOUNS or tag == NO_TAG


def is_noun_or_latin(tag: str) -> bool:
    """Kiwi gives Latin words no part of speech. In Korean text they are nearly always names."""
    return is_noun(tag) or tag == LATIN


def is_grammatical(tag: str) -> bool:
    """Particles and endings. No term rule looks across one, so a word may be cut there."""
    return tag[:1] in ("J", "E")
