"""A smooth map of the plane, as a polynomial that is fitted to some of its points."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Polynomial:
    """Maps points to points, and misses those that it was fitted to by `error` at most.

    A point is first moved by `centre` and divided by `scale`. Then `coefficients[k, i, j]`
    multiplies xⁱ·yʲ in coordinate `k` of the result.
    """

    centre: np.ndarray
    scale: np.ndarray
    coefficients: np.ndarray
    error: float

    @classmethod
    def fit(cls, source: np.ndarray, target: np.ndarray, degree: int) -> Polynomial:
        """By least squares. `source` and `target` are finite, and of shape (2, ...)."""
        source, target = source.reshape(2, -1), target.reshape(2, -1)
        centre, scale = source.mean(axis=1), np.ptp(source, axis=1) / 2 + 1e-300
        x, y = (source - centre[:, None]) / scale[:, None]
        i, j = np.nonzero(np.add.outer(*[np.arange(degree + 1)] * 2) <= degree)
        terms = np.vander(x, degree + 1, True)[:, i] * np.vander(y, degree + 1, True)[:, j]
        solution = np.linalg.lstsq(terms, target.T, rcond=None)[0]
        coefficients = np.zeros((2, degree + 1, degree + 1))
        coefficients[:, i, j] = solution.T
        return cls(centre, scale, coefficients, float(np.abs(terms @ solution - target.T).max()))

    @classmethod
    def within(cls, source: np.ndarray, target: np.ndarray, error: float) -> Polynomial | None:
        """The simplest fit that is this good, if there is one."""
        fits = (cls.fit(source, target, degree) for degree in (1, 2, 3, 5))
        return next((fit for fit in fits if fit.error <= error), None)

    def __call__(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, y = (x - self.centre[0]) / self.scale[0], (y - self.centre[1]) / self.scale[1]
        return _horner(self.coefficients[0], x, y), _horner(self.coefficients[1], x, y)


def _horner(coefficients: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    total = np.full(x.shape, coefficients[-1, 0])
    for degree, row in enumerate(coefficients[-2::-1], 1):
        total *= x
        term = y * row[degree]
        for coefficient in row[degree - 1 : 0 : -1]:
            term += coefficient
            term *= y
        total += term
        total += row[0]
    return total
