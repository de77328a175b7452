"""The data that both sides are timed on."""

import gzip
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]
Labels = NDArray[np.int32]

ORDERS = ("row-major", "column-major")
LAYOUTS = (*ORDERS, "row-major block", "column-major block", "strided")


@dataclass(frozen=True)
class Shape:
    rows: int
    features: int
    classes: int

    def __str__(self) -> str:
        return f"{self.rows:,} x {self.features:,}, {self.classes}"


@dataclass(frozen=True)
class Data:
    rows: Matrix
    labels: Labels  # Every index from 0 to K - 1 occurs.
    names: tuple[str, ...] | None = None  # Ascending. If given, they stand in for the indices.
    weights: NDArray[np.float64] | None = None  # Whole numbers.

    @property
    def shape(self) -> Shape:
        return Shape(len(self.rows), self.rows.shape[1], int(self.labels.max()) + 1)

    def targets(self) -> NDArray[Any]:
        return self.labels if self.names is None else np.array(self.names)[self.labels]

    def in_float(self) -> "Data":
        return replace(self, rows=self.rows.astype(np.float32))

    def plain(self) -> "Data":
        """The same sample in double and without weights."""
        if self.weights is None:
            return self if self.rows.dtype == np.float64 else Data(self.rows.astype(np.float64), self.labels)
        copies = self.weights.astype(np.int64)
        return Data(self.rows.astype(np.float64).repeat(copies, axis=0), self.labels.repeat(copies))

    def laid_out(self, layout: str) -> "Data":
        """The same values in other memory: a matrix of their own, or a part of a larger one."""
        n, p = self.rows.shape
        if layout == "row-major":
            return self
        if layout == "column-major":
            rows = np.empty((p, n), self.rows.dtype).T
        elif layout == "row-major block":
            rows = np.empty((n, p + 3), self.rows.dtype)[:, 1 : p + 1]
        elif layout == "column-major block":
            rows = np.empty((p, n + 3), self.rows.dtype)[:, 1 : n + 1].T
        else:
            rows = np.empty((n, 2 * p), self.rows.dtype)[:, ::2]
        for first in range(0, n, 512):  # Transposes within the cache.
            rows[first : first + 512] = self.rows[first : first + 512]
        return replace(self, rows=rows)


def shuffled_labels(shape: Shape, random: np.random.Generator, skew: float = 0) -> Labels:
    """Beyond two rows each, class k has a share proportional to (k + 1)^-skew."""
    shares = np.arange(1.0, shape.classes + 1) ** -skew
    counts = 2 + random.multinomial(shape.rows - 2 * shape.classes, shares / shares.sum())
    return random.permutation(np.arange(shape.classes, dtype=np.int32).repeat(counts))


def gaussian_classes(labels: Labels, features: int, random: np.random.Generator, factors: int = 3) -> Data:
    """Overlapping classes off the origin, with features of unequal scale that share some factors."""
    rows = random.standard_normal((len(labels), features))
    rows *= random.uniform(0.5, 2, features)
    loadings = random.standard_normal((factors, features)) / np.arange(1, factors + 1)[:, None]
    means = 3 + random.standard_normal((labels.max() + 1, features)) * 2 / features**0.5
    step = 1 + 100_000 // features
    for first in range(0, len(labels), step):
        part = labels[first : first + step]
        rows[first : first + step] += means[part] + random.standard_normal((len(part), factors)) @ loadings
    return Data(rows, labels)


def synthetic(shape: Shape, factors: int = 3) -> Data:
    random = np.random.default_rng(1)
    return gaussian_classes(shuffled_labels(shape, random), shape.features, random, factors)


def mixtures(shape: Shape, subclasses: int) -> Data:
    """Each class is made of several distinct groups."""
    random = np.random.default_rng(1)
    groups = shuffled_labels(replace(shape, classes=shape.classes * subclasses), random)
    centers = 2 * random.standard_normal((shape.classes * subclasses, shape.features))
    return Data(centers[groups] + random.standard_normal((shape.rows, shape.features)), groups % shape.classes)


def fashion_bytes(folder: Path) -> tuple[NDArray[np.uint8], Labels]:
    """The 60,000 training images of Zalando Research's Fashion-MNIST, and their labels."""

    def read(name: str, header: int) -> NDArray[np.uint8]:
        return np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=header)

    labels = read("train-labels-idx1-ubyte.gz", 8).astype(np.int32)
    return read("train-images-idx3-ubyte.gz", 16).reshape(len(labels), -1), labels


def fashion_mnist(folder: Path) -> Data:
    """The same with pixels from 0 to 1."""
    pixels, labels = fashion_bytes(folder)
    return Data(pixels / 255.0, labels)
