"""Fits pipeline/malmoi/queries/rewrite/data/weights.npz by maximum likelihood, on the fitting half of each list.

One network weighs the slips of the shop, Wikipedia, the reviews and small collections. Another weighs synonyms.

python benchmarks/fit_rewrite.py
"""

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from malmoi.queries.rewrite.candidates.meaning import Meaning
from malmoi.queries.rewrite.data import WEIGHTS
from malmoi.queries.rewrite.ranking import Network
from rewrite_cases import build_without_probes, half, probes
from rewrite_examples import Example, all_examples


def with_and_without_log(examples):
    """Most teams have no log."""
    for example in examples:
        plain = [
            {name: value for name, value in row.items() if not name.startswith("log_")}
            for row in example.features
        ]
        yield example._replace(features=plain)
        if len(plain[0]) < len(example.features[0]):
            yield example._replace(weight=example.weight / 3)


def meaning_examples(meaning):
    partners = {}
    for probe, other in probes()["synonyms"]:
        partners.setdefault(probe, set()).add(other)
    for probe, _ in probes()["antonyms"]:
        partners.setdefault(probe, set())
    for probe, others in partners.items():
        if half(probe) == "fit":
            words, columns = meaning.features(probe)
            rows = pd.DataFrame(columns).to_dict("records")
            if words:
                yield Example(probe, words, rows, [word in others for word in words], 1.0)


def fit(examples, units, shrinkage, nets=1, steps=300):
    """A softmax over each example's candidates and "none", which scores 0. Several networks are averaged."""
    frame = pd.DataFrame([row for example in examples for row in example.features])
    table = frame.astype(np.float32).fillna(0).to_numpy()
    owner = np.repeat(np.arange(len(examples)), [len(example.features) for example in examples])
    weight = np.array([example.weight for example in examples])
    is_right = np.concatenate([example.are_right for example in examples])
    none_is_right = np.bincount(owner, is_right) == 0
    width = table.shape[1]
    # Only the shop has a log, so its features are just added on: that holds in other collections too.
    is_mixed = ~frame.columns.str.startswith("log_")[:, None]

    def network_of(vector):
        cuts = np.cumsum([width, width * units, units])
        direct, hidden, bias, output = np.split(vector.astype(np.float32), cuts)
        return Network({}, direct, hidden.reshape(width, units) * is_mixed, bias, output)

    def loss(vector):
        _, direct, hidden, bias, output = network_of(vector)
        active = np.tanh(table @ hidden + bias)
        odds = np.exp(np.clip(table @ direct + active @ output, -60, 60).astype(float))
        total = 1 + np.bincount(owner, odds)
        right = none_is_right + np.bincount(owner, odds * is_right)
        by_score = weight[owner] * odds * (1 / total[owner] - is_right / right[owner])
        by_score = by_score.astype(np.float32)
        by_unit = by_score[:, None] * output * (1 - active**2)
        parts = [by_score @ table, table.T @ by_unit * is_mixed, by_unit.sum(0), by_score @ active]
        gradient = np.concatenate([part.ravel() for part in parts])
        penalty = np.full(len(vector), shrinkage)
        penalty[:width] = shrinkage / 5
        value = weight @ np.log(total / right) + penalty @ vector**2 / 2
        return value, gradient + penalty * vector

    fitted = []
    for seed in range(nets):
        start = np.random.default_rng(seed).normal(0, 0.1, width + (width + 2) * units)
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": steps})
        fitted.append(network_of(best.x))
    return Network(
        {name: column for column, name in enumerate(frame.columns)},
        np.mean([net.direct for net in fitted], axis=0),
        np.hstack([net.hidden for net in fitted]),
        np.hstack([net.bias for net in fitted]),
        np.hstack([net.output for net in fitted]) / nets,
    )


def fit_slips(examples):
    return fit(list(with_and_without_log(examples)), units=16, shrinkage=8.0, nets=4)


def fit_meaning():
    """With a reference model, with the collection's vectors only, and with neither."""
    examples = []
    for flag in (True, False):
        build = build_without_probes(reference=flag)
        examples += meaning_examples(build.rewriter.finder.meaning)
    examples += meaning_examples(
        Meaning(build.rewriter.collection, None, build.tables["reference"])
    )
    return fit(examples, units=0, shrinkage=1.0, steps=1000)


def save(networks):
    arrays = {}
    for name, network in networks.items():
        parts = network._replace(columns=np.array(list(network.columns)))._asdict()
        arrays |= {f"{name}.{part}": array for part, array in parts.items()}
    np.savez(WEIGHTS, **arrays)


if __name__ == "__main__":
    examples = all_examples()
    save({"slips": fit_slips(examples), "meaning": fit_meaning()})
