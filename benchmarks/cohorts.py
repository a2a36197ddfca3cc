"""Seeded tables that look like clinical ones, with a risk that is known."""

import numpy as np
import pandas as pd

FOLDS = ("--target", "outcome", "--positive", "1", "--fold-column", "fold")


def cohort(rows, features, strength=2.0, seed=0):
    """Correlated measurements: skewed, scored and yes/no ones, with a bent and noisy outcome."""
    rng = np.random.default_rng([features, seed])
    mixing = np.random.default_rng(features).normal(size=(4, features)) / 2
    causes = rng.normal(size=(rows, 4))
    z = (causes @ mixing + rng.normal(size=(rows, features))) / np.sqrt(1 + (mixing**2).sum(axis=0))
    signal = causes[:, 0] + 0.6 * z[:, 0] + 0.5 * z[:, 1] * z[:, 2] + 0.4 * np.abs(z[:, 3]) - 0.8
    x = (50 + 10 * z).round(1)
    x[:, 1::4] = np.exp(2 + 0.5 * z[:, 1::4]).round(2)
    x[:, 2::4] = np.clip((5 + 2 * z[:, 2::4]).round(), 1, 10)
    x[:, 4::8] = z[:, 4::8] > 0.5
    outcome = rng.logistic(size=rows) < strength * signal
    return pd.DataFrame(x).add_prefix("x").assign(outcome=outcome.astype(int))


def with_folds(frame):
    """Ten stratified folds in a column, so that both programs use the same."""
    order = np.lexsort([np.random.default_rng(0).random(len(frame)), frame["outcome"]])
    return frame.assign(fold=np.argsort(order) % 10)


def bent_cohort(rows, features):
    """Independent columns, and a risk in which a straight line finds little."""
    rng = np.random.default_rng(features)
    x = rng.normal(size=(rows, features))
    signal = x[:, 0] * x[:, 1] + np.cos(2 * x[:, 2]) + np.abs(x[:, 3]) * x[:, 4] + x[:, 5] / 2
    outcome = rng.logistic(size=rows) < 1.5 * signal
    return pd.DataFrame(x).add_prefix("x").assign(outcome=outcome.astype(int))


def followed(frame):
    """The outcome as an event, with `months` to it or to the end of follow-up."""
    rng = np.random.default_rng(0)
    event, end = (
        rng.exponential(np.where(frame["outcome"], 20, 80)),
        rng.uniform(10, 120, len(frame)),
    )
    return frame.assign(
        outcome=(event < end).astype(int), months=np.minimum(event, end).round(1) + 1
    )


def in_classes(frame):
    """The outcome split into four classes."""
    high = frame["x5"] + 4 * np.random.default_rng(0).normal(size=len(frame)) > 8
    return frame.assign(outcome=np.array(list("abcd"))[2 * frame["outcome"] + high])
