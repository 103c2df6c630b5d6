"""A perceptron with one hidden layer, over the same features as the trees."""

import numpy as np
from scipy import special

from dump import Array
from modelfile import HIDDEN_UNITS, encode_network

BATCH = 256
EPOCHS = 12
LEARNING_RATE = 0.003
DECAY = 0.003
DROPOUT = 0.15


def fit_network(rows: Array, label: Array, weight: Array) -> bytes:
    """Trains with Adam."""
    random = np.random.default_rng(1)
    mean, deviation = rows.mean(axis=0, dtype=np.float64), rows.std(axis=0, dtype=np.float64) + 0.3
    inputs = (rows - mean.astype(np.float32)) / deviation.astype(np.float32)
    weight = (weight / weight.mean() / BATCH).astype(np.float32)
    hidden = random.normal(0, 0.03, (rows.shape[1], HIDDEN_UNITS)).astype(np.float32)
    output = random.normal(0, 0.1, HIDDEN_UNITS).astype(np.float32)
    bias, offset = np.zeros(HIDDEN_UNITS, np.float32), np.zeros(1, np.float32)
    parameters: list[Array] = [hidden, bias, output, offset]
    momenta, variances = [np.zeros_like(p) for p in parameters], [np.zeros_like(p) for p in parameters]
    masks = ((random.random((16 * BATCH, rows.shape[1])) > DROPOUT) / (1 - DROPOUT)).astype(np.float32)

    order = np.concatenate([random.permutation(len(rows)) for _ in range(EPOCHS)])
    batches = order[: len(order) // BATCH * BATCH].reshape(-1, BATCH)
    for step, batch in enumerate(batches, 1):
        start = random.integers(len(masks) - BATCH)
        x = inputs[batch] * masks[start : start + BATCH]
        units = np.maximum(x @ hidden + bias, 0)
        error = (special.expit(units @ output + offset) - label[batch]) * weight[batch]
        unit_error = np.outer(error, output) * (units > 0)
        gradients = [
            x.T @ unit_error + DECAY * hidden,
            unit_error.sum(axis=0),
            units.T @ error + DECAY * output,
            error.sum(keepdims=True),
        ]
        rate = LEARNING_RATE * (1 - step / len(batches))
        for parameter, momentum, variance, gradient in zip(parameters, momenta, variances, gradients, strict=True):
            momentum += 0.1 * (gradient - momentum)
            variance += 0.01 * (gradient * gradient - variance)
            parameter -= rate * momentum / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
    return encode_network(hidden / deviation[:, None], mean, bias, np.append(output, offset))
