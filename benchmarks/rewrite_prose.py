"""Rewriting of real typos in reviews that the build does not hold, each between its neighbouring words.

python benchmarks/rewrite_prose.py
"""

import numpy as np

from rewrite_cases import half, prose_cases, review_build


def figures(build, cases):
    repaired, wrongly, damaged = [], [], []
    for before, typed, after, right in cases:
        result = build.rewrite(before + typed + after)["rewritten"]
        words = result.split()
        is_joined = len(words) < len((before + typed + after).split())
        word = result if is_joined else words[len(before.split())]
        word = word.removesuffix(after.partition(" ")[0])
        if typed == right:
            damaged.append(word != typed)
        else:
            repaired.append(word == right)
            wrongly.append(word not in (typed, right))
    return (
        f"{np.mean(repaired):.1%} of {len(repaired)} typos repaired, {np.mean(wrongly):.1%} wrongly replaced; "
        f"{np.mean(damaged):.1%} of {len(damaged):,} rare but correct words changed"
    )


if __name__ == "__main__":
    held_out = [case for case in prose_cases("reviews") if half(case[1]) == "test"]
    print("film reviews:", figures(review_build("reviews"), held_out))
    print("cosmetics reviews:", figures(review_build("cosmetics"), prose_cases("cosmetics")))
