"""The lectures' data and methods, written out naively, to compare the plots with."""

import numpy as np


def line_data(n=20, noise=0.5, seed=0):
    random = np.random.RandomState(seed)
    x = random.normal(size=n)
    return np.column_stack([x, 1.4 * x - 3.1 + noise * random.normal(size=n)])


def clouds(n=60, noise=1.0, seed=1000001):
    random = np.random.RandomState(seed)
    sizes = (n // 2, n - n // 2)
    x = np.vstack(
        [random.normal(1.3, noise, (sizes[0], 2)), random.normal(-1.3, noise, (sizes[1], 2))]
    )
    return x, np.repeat([1.0, -1.0], sizes)


def batches(n, size, seed):
    random = np.random.RandomState(seed)
    while True:
        order = random.permutation(n)
        yield from (order[i : i + size] for i in range(0, n, size))


def descent(lr=0.01, start=(0, -5), batch=None, steps=100, n=20, noise=0.5, rows=None):
    x, y = (line_data(n, noise) if rows is None else rows).T
    path, chosen = [np.array(start, float)], batches(len(x), batch or len(x), 0)
    for _ in range(steps):
        (m, c), i = path[-1], next(chosen)
        residuals = y[i] - m * x[i] - c
        path.append(path[-1] + 2 * lr * np.array([residuals @ x[i], residuals.sum()]))
    return np.array(path)


def perceptron(lr=0.1, start=None, batch=1, steps=600, n=60, noise=1.0, seed=1000001):
    x, y = clouds(n, noise, seed)
    x = np.column_stack([x, np.ones(n)])
    first = np.random.RandomState(seed).randint(n)
    path = [y[first] * x[first] if start is None else np.array(start, float)]
    chosen = batches(n, batch or n, seed)
    while len(path) <= steps and (y * (x @ path[-1]) <= 0).any():
        wrong = [i for i in next(chosen) if y[i] * (x[i] @ path[-1]) <= 0]
        path.append(path[-1] + lr * (y[wrong] @ x[wrong]))
    return np.array(path)


def arguments(link):
    """A link's values, as the functions above take them."""
    readers = {
        "lr": float,
        "noise": float,
        "n": int,
        "steps": int,
        "batch": lambda text: None if text == "all" else int(text),
        "start": lambda text: [float(part) for part in text.split(",")],
    }
    return {key: read(link[key]) for key, read in readers.items() if key in link}
