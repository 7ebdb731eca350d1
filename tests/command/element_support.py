"""Spectral-element operators in NumPy, on the elements of a field file."""

import itertools

import numpy as np
from numpy.polynomial import legendre
from results_support import read_fields
from test_meshes import grid, re2

TIGHT = {"weighted_tolerance": 1e-13}
EVERY_STEP = {"output_control": "tsteps", "output_value": 1, "output_mesh_in_all_files": True}


def tumbled(size, move):
    """A .re2 of unit cells, each turned its own way, with its vertices moved. Its faces have no label."""
    cells, dimension = grid(*size), len(size)
    turns = [
        np.eye(dimension)[list(order)] * signs
        for order in itertools.permutations(range(dimension))
        for signs in itertools.product((1, -1), repeat=dimension)
    ]
    turns = [turn for turn in turns if np.linalg.det(turn) > 0]

    def place(cell, point):
        centre = np.add(cell, 0.5)
        return move(*(centre + turns[7 * cells.index(cell) % len(turns)] @ (point - centre)))

    return re2(cells, lambda *_: None, place)


class Elements:
    """Values are [element][t][s][r], or [element][s][r]. `fields` are those of the file."""

    def __init__(self, path):
        self.dimension = d = 2 if path.read_bytes()[:132].split()[4] == b"1" else 3
        data = read_fields(path)[1]
        self.order = round(data.shape[2] ** (1 / d)) - 1
        data = data.reshape(*data.shape[:2], *[self.order + 1] * d)
        self.x, self.fields = data[:d], data[d:]
        top = legendre.Legendre.basis(self.order)
        self.nodes = np.concatenate([[-1], top.deriv().roots().real, [1]])
        self.weights = 2 / (self.order * (self.order + 1) * top(self.nodes) ** 2)
        self.modes = legendre.legvander(self.nodes, self.order)
        slopes = legendre.legval(self.nodes, legendre.legder(np.eye(self.order + 1))).T
        self.derivative = slopes @ np.linalg.inv(self.modes)
        tangents = np.array([[self.along(self.derivative, x, a) for a in range(d)] for x in self.x])
        tangents = np.moveaxis(tangents, (0, 1), (-2, -1))
        self.inverse = np.moveaxis(np.linalg.inv(tangents), (-2, -1), (0, 1))  # dr_a/dx
        self.mass = np.linalg.det(tangents)
        for axis in range(d):
            self.mass = self.along(np.diag(self.weights), self.mass, axis)
        places = np.round(self.x.reshape(d, -1).T / np.ptp(self.x) + 0.123456789123, 8)
        self.node = np.unique(places, axis=0, return_inverse=True)[1].reshape(self.mass.shape)

    def along(self, matrix, values, axis):
        return np.moveaxis(np.tensordot(matrix, values, (1, -1 - axis)), 0, -1 - axis)

    def gradient(self, values):
        return sum(self.inverse[a] * self.along(self.derivative, values, a) for a in range(self.dimension))

    def assemble(self, values):
        return np.bincount(self.node.ravel(), values.ravel())[self.node]

    def mean(self, values):
        """By mass, where elements meet."""
        return self.assemble(self.mass * values) / self.assemble(self.mass)

    def filtered(self, values, kept, keeps_ends):
        """Multiplies the modes along each axis by `kept`."""
        modes = self.modes.copy()
        if keeps_ends:
            modes[:, 2:] -= self.modes[:, :-2]
        for axis in range(self.dimension):
            values = self.along(modes * kept @ np.linalg.inv(modes), values, axis)
        return values
