"""What a fitted `OppositeLearner` can be asked."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
lazy import pandas as pd

from oppcore.checks import Array, Indices, spans, squeezed
from oppcore.opposites.answers import answer_table
from oppcore.opposites.attributes import FittedAttributes
from oppcore.opposites.columns import Inputs
from oppcore.opposites.pairs import pairs_table


class Questions(FittedAttributes):
    def solve(
        self, target: ArrayLike, near: ArrayLike | None = None, fixed: Inputs = (), *, every: bool = False
    ) -> pd.DataFrame:
        """Find inputs that give a target output.

        Answers keep to the bounds, to whole numbers and tied inputs, and to where the samples support them.

        Parameters
        ----------
        target : array-like of shape (n,), or (n, m) for several outputs
        near : array-like of shape (n, d) or (d,), optional
            Each answer is then the least change to its row, in units of each input's range. Otherwise it is the
            surest one, or with one input the lowest.
        fixed : names or positions of inputs, optional
            These stay exactly as they are in ``near``.
        every : bool, default False
            Whether to give several answers per target: one for each branch of a curve, or well-spread points of a
            level set.

        Returns
        -------
        DataFrame
            One row per answer, indexed by its target. After the inputs come ``predicted``, the 95% interval
            ``low`` to ``high`` for a new measurement there, and ``reached``; if that is False, the answer is the
            nearest that can be reached. Then ``target``, the ``change`` from ``near``, with one input its own
            interval, and the ``row`` of `X_` that an answer is copied from.

        Examples
        --------
        >>> from oppcore import OppositeLearner
        >>> model = OppositeLearner().fit([1, 2, 3, 4, 5], [1, 4, 9, 16, 25])
        >>> model.solve([6.25, 40])[["x", "predicted", "reached"]].round(6).values.tolist()
        [[2.5, 6.25, True], [5.0, 25.0, False]]
        """
        names, forward = self._known.names, self._known.state.forward
        wanted, held = names.values(target, name="target"), names.positions(fixed, "fixed")
        points = None if near is None else names.points(near, "near")
        if held and (points is None or every):
            raise ValueError("fixed inputs keep the values that they have in near; give near, and leave out every.")
        if points is not None:
            points, wanted = _paired(points, wanted)
        answers = forward.every(wanted, points) if every else forward.answers(wanted, points, held)
        return answer_table(self._known, answers, wanted, points, names.row_labels(len(wanted), near, target))

    def opposite(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Find one opposite per row.

        Parameters
        ----------
        X : array-like of shape (n, d)
        y : array-like of shape (n,) or (n, m)
            The outputs at each row.

        Returns
        -------
        ndarray of shape (n, d)
            A solved method gives what `solve` gives for the opposite output near the row. Where the rules miss
            exact samples of several inputs, it starts from the surest sample instead.
        """
        return self._known.state.opposites(*self._known.names.samples(X, y)).points

    def opposite_table(self, X: ArrayLike, y: ArrayLike, *, every: bool = False) -> pd.DataFrame:
        """The opposites, with what each is predicted to give and how sure that is.

        Parameters
        ----------
        X : array-like of shape (n, d)
        y : array-like of shape (n,) or (n, m)
        every : bool, default False
            Whether to give those of `all_opposites` rather than that of `opposite`.

        Returns
        -------
        DataFrame
            As from `solve`.
        """
        (points, outputs), state = self._known.names.samples(X, y), self._known.state
        answers = (state.every if every else state.opposites)(points, outputs)
        labels = self._known.names.row_labels(len(points), X, y)
        return answer_table(self._known, answers, state.wanted(outputs), points, labels)

    def all_opposites(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Find the opposites of one point.

        Parameters
        ----------
        x : array-like of shape (d,)
        y : float, or array-like of shape (m,)
            The outputs there.

        Returns
        -------
        ndarray of shape (k, d)
            A solved method gives one per branch, ascending (one input), or well-spread points of the level set
            (more inputs). A mined method knows only one.
        """
        point, output = self._known.names.samples(x, y)
        if len(point) != 1:
            raise ValueError(f"all_opposites takes one point, not {len(point)}; use opposite for many.")
        return self._known.state.every(point, output).points

    def branches(self, X: ArrayLike, y: ArrayLike) -> tuple[Indices, Array]:
        """Find `all_opposites` of many points.

        Parameters
        ----------
        X : array-like of shape (n, d)
        y : array-like of shape (n,) or (n, m)

        Returns
        -------
        rows : ndarray of shape (k,)
            The row that each opposite belongs to.
        opposites : ndarray of shape (k, d)
        """
        return self._known.state.every(*self._known.names.samples(X, y))[:2]

    def opposite_output(self, y: ArrayLike) -> Array:
        """Apply the scheme to outputs.

        Parameters
        ----------
        y : array-like of shape (n,) or (n, m)

        Returns
        -------
        ndarray of shape (n,) or (n, m)
            Within `output_extent_`.
        """
        return squeezed(self._known.state.wanted(self._known.names.values(y)))

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Judge the opposites of rows that the model has not seen, as `GridSearchCV` does by default.

        Parameters
        ----------
        X : array-like of shape (n, d)
        y : array-like of shape (n,) or (n, m)

        Returns
        -------
        float
            Minus the mean miss as a share of the range, taking the nearest of these rows for f.
        """
        (points, outputs), state = self._known.names.samples(X, y), self._known.state
        if not len(points):
            raise ValueError("X has no rows; give some to score the model on.")
        unit = spans(points.min(axis=0), points.max(axis=0))
        reached = outputs[KDTree(points / unit).query(state.opposites(points, outputs).points / unit)[1]]
        return -float((np.abs(reached - state.wanted(outputs)) / np.ptp(state.samples.Y, axis=0)).mean())

    def pairs(self) -> pd.DataFrame:
        """Each sample, its mined partner, and how far the partner's output is from the wanted one."""
        return pairs_table(self._known)


def _paired(near: Array, wanted: Array) -> tuple[Array, Array]:
    """As many rows as targets. A single one of either serves for all."""
    if len(near) == len(wanted):
        return near, wanted
    if len(near) == 1:
        return near.repeat(len(wanted), axis=0), wanted
    if len(wanted) == 1:
        return near, wanted.repeat(len(near), axis=0)
    raise ValueError(f"near has {len(near)} rows for {len(wanted)} targets; give one, or one each.")
