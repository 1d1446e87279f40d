"""Temperature scaling: one number makes the network as sure as it is right."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from malmoi.models.classifier.network import Network
from malmoi.support.arrays import Array

_TEMPERATURES = (0.25, 100.0)


def fit_temperature(probabilities: Array, truth: Array) -> float:
    """The one with the least log loss on documents that the network has not seen."""
    logits = np.log(np.maximum(probabilities, np.finfo(np.float32).tiny), dtype=float)
    # Ten right answers out of ten do not prove certainty. As in Laplace's rule of succession,
    # two more documents count as having any label.
    doubt = 2 / (len(truth) + 2)

    def loss(log_temperature: float) -> float:
        log_probs = log_softmax(logits / np.exp(log_temperature), axis=1)
        of_truth = log_probs[np.arange(len(truth)), truth]
        return -float((1 - doubt) * of_truth.mean() + doubt * log_probs.mean())

    return float(np.exp(minimize_scalar(loss, bounds=np.log(_TEMPERATURES)).x))


def apply_temperature(network: Network, temperature: float) -> None:
    """Dividing the last layer divides the logits, so the stored network needs nothing else."""
    last_layer = slice(network.layer_bounds[-2], None)
    network.weights[last_layer] /= temperature
    network.biases[last_layer] /= temperature
