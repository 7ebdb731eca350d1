"""Exact flows, drawn at random and changed in ways that must not matter."""

import math
import random


def matrix_product(a, b):
    return [[sum(a[i][k] * b[k][j] for k in range(3)) for j in range(3)] for i in range(3)]


def turn(axis, angle):
    i, j = (axis + 1) % 3, (axis + 2) % 3
    m = [[float(r == c) for c in range(3)] for r in range(3)]
    m[i][i] = m[j][j] = math.cos(angle)
    m[i][j], m[j][i] = -math.sin(angle), math.sin(angle)
    return m


def combination(row, terms):
    return "+".join(f"({c!r})*({term})" for c, term in zip(row, terms, strict=True) if c != 0) or "0"


# Each flow is written in X, Y, Z and T, for a speed and a half width of 1, on [0, length] x [-1, 1] x [0, 1].
# `ends` and `sides` are the conditions along X and Y. The others are periodic.


def poiseuille(r):
    nu = 10 ** r.uniform(-3, 3)
    return {
        "nu": nu,
        "u": ["1-Y^2", "0", "0"],
        "ends": "open",
        "sides": "no_slip",
        "length": r.choice([2, 8]),
    }


def developing(r):
    """From rest, at a Reynolds number so low that only the parabola is left."""
    nu = 10 ** r.uniform(1, 4)
    return {**poiseuille(r), "nu": nu, "from_rest": True, "end": 10 / nu * 10 ** r.uniform(0, 2)}


def held_rate(r):
    nu = 10 ** r.uniform(-2, 1)
    return {"nu": nu, "u": ["1.5*(1-Y^2)", "0", "0"], "sides": "no_slip", "bulk": 1, "length": 2}


def stokes_layer(r):
    nu, a = 10 ** r.uniform(-1.5, 1.5), r.uniform(0.5, 2)
    w = 2 * nu * a * a
    u = f"exp(-{a!r}*(Y+1))*sin({w!r}*T-{a!r}*(Y+1))"
    return {"nu": nu, "u": [u, "0", "0"], "sides": "given", "length": 2, "end": r.uniform(2, 7) / w}


def decaying_shear(r):
    nu, k = 10 ** r.uniform(-2, 2), math.pi / 2
    mode = f"cos({k!r}*Y)*exp(-{nu * k * k!r}*T)"
    return {"nu": nu, "u": ["0", "0", mode], "s": mode, "sides": "no_slip", "length": 2, "end": 0.8 / nu}


def vortices(r):
    nu, k = 10 ** r.uniform(-2, 1), math.pi / 2
    decay = f"exp(-{2 * nu * k * k!r}*T)"
    u = [f"cos({k!r}*X)*sin({k!r}*Y)*{decay}", f"-sin({k!r}*X)*cos({k!r}*Y)*{decay}", "0"]
    return {"nu": nu, "u": u, "sides": r.choice(["symmetry", "given"]), "length": 4, "end": min(1, 0.3 / nu)}


def pulsing_plug(r):
    w = 10 ** r.uniform(-0.5, 1.5)
    moved = f"(T+0.5*(1-cos({w!r}*T))/{w!r})"
    flow = {"nu": 10 ** r.uniform(-2, 0), "u": [f"1+0.5*sin({w!r}*T)", "0", "0"], "s": f"(X-{moved})/2"}
    return {**flow, "ends": "open", "sides": "symmetry", "length": 2, "end": min(2, 8 / w)}


def inertial_circle(r):
    w = 10 ** r.uniform(0, 2)
    u = [f"cos({w!r}*T)", "0", f"sin({w!r}*T)"]
    return {"nu": 0.01, "u": u, "sides": "symmetry", "length": 2, "spin": [0, w / 2, 0], "end": 5 / w}


def kovasznay(r):
    nu, k = 10 ** r.uniform(-1.7, -0.7), math.pi / 2
    rate = 0.5 / nu - math.sqrt(0.25 / nu**2 + k * k)
    u = [f"1-exp({rate!r}*X)*cos({k!r}*Y)", f"{rate / k!r}*exp({rate!r}*X)*sin({k!r}*Y)", "0"]
    return {"nu": nu, "u": u, "ends": "given", "sides": "given", "length": 2}


FLOWS = [poiseuille, developing, held_rate, stokes_layer, decaying_shear, vortices, pulsing_plug]
FLOWS += [inertial_circle, kovasznay]


class Draw:
    """A case, with its mean errors as shares of the speed and of the scalar's range."""

    def __init__(self, seed):
        r = self.r = random.Random(seed)
        make = FLOWS[seed % len(FLOWS)]
        self.flow = {"end": 1, "ends": "periodic", **make(r)}
        self.length, self.speed, self.rho = (
            10 ** r.uniform(-6, 4),
            10 ** r.uniform(-6, 4),
            10 ** r.uniform(-3, 4),
        )
        self.time = self.length / self.speed
        self.start = self.time * self.flow["end"] * r.choice([0, 0, -3, 100])
        self.origin = [self.length * r.choice([0, r.uniform(-100, 100)]) for _ in range(3)]
        self.rotation = turn(0, r.uniform(0, 6) * r.choice([0, 1]))
        if "bulk" not in self.flow and r.random() < 0.5:
            self.rotation = matrix_product(
                turn(2, r.uniform(0, 6)), matrix_product(turn(1, r.uniform(0, 6)), self.rotation)
            )
        self.ranks = r.choice([1, 1, 2, 3])
        self.name = f"seed {seed}: {make.__name__} on {self.ranks} ranks"
        self.case = {
            "mesh": self.mesh(),
            "numerics": {"polynomial_order": r.choice([7, 8, 9] if make is vortices else [6, 7])},
            "time": {"start_time": self.start, "end_time": self.start + self.time * self.flow["end"]},
            "output_at_end": False,
            "fluid": self.fluid(),
        }
        own = [combination(column, ["u", "v", "w"]) for column in zip(*self.rotation, strict=True)]
        misses = (
            f"(({a})/{self.speed!r}-({self.placed(b)}))^2" for a, b in zip(own, self.flow["u"], strict=True)
        )
        formulas = [{"name": "error", "value": f"sqrt({'+'.join(misses)})"}]
        if "s" in self.flow:
            formulas.append({"name": "scalar_error", "value": self.add_scalar()})
        self.case["simulation_components"] = [{"type": "integrals", "mean": True, "formulas": formulas}]

    def placed(self, formula):
        away = [f"({name}-({o!r}))/{self.length!r}" for name, o in zip("xyz", self.origin, strict=True)]
        for name, column in zip("XYZ", zip(*self.rotation, strict=True), strict=True):
            formula = formula.replace(name, f"({combination(column, away)})")
        return formula.replace("T", f"((t-({self.start!r}))/{self.time!r})")

    def turned(self, vector, scale):
        return [scale * sum(a * b for a, b in zip(row, vector, strict=True)) for row in self.rotation]

    def mesh(self):
        r, flow = self.r, self.flow
        is_periodic = flow["ends"] == "periodic"
        stretch, shear = (
            r.choice([0, 0, 2, 5]),
            r.choice([0, r.uniform(-0.5, 0.5)]) * (flow["ends"] != "open"),
        )
        y = f"tanh({stretch}*y)/tanh({stretch})" if stretch else "y"
        wave = r.choice([0, 0.1])  # this leaves no box, and with z no extrusion either
        bent = f"{y}+{wave}*(1-({y})^2)*sin(2*pi*x/{flow['length']})*{r.choice(['1', 'cos(2*pi*z)'])}"
        own = [f"x+{shear!r}*({bent})", bent, "z"]
        box = {"x": [0, flow["length"]], "y": [-1, 1], "z": [0, 1], "periodic": [is_periodic, False, True]}
        box["elements"] = [r.choice([3, 4]), 6 if stretch else r.choice([2, 3]), r.choice([1, 1, 2])]
        moved = [
            f"{o!r}+{self.length!r}*({combination(row, own)})"
            for o, row in zip(self.origin, self.rotation, strict=True)
        ]
        return {"box": box, "map": moved}

    def fluid(self):
        r, flow = self.r, self.flow
        exact = [f"{self.speed!r}*({combination(row, map(self.placed, flow['u']))})" for row in self.rotation]
        given = {"type": "expression_velocity", "value": exact}
        sides = given if flow["sides"] == "given" else {"type": flow["sides"]}
        conditions = [{**sides, "zone_indices": ["ymin", "ymax"]}]
        sources = []
        gravity = r.choice([0, 10 ** r.uniform(0, 5)])
        if gravity:
            sources.append(
                {"type": "constant", "values": self.turned([0, -1, 0], gravity * self.speed / self.time)}
            )
        if "spin" in flow:
            sources.append({"type": "coriolis", "rotation_vector": self.turned(flow["spin"], 1 / self.time)})
        if flow["ends"] != "periodic":
            conditions.append(
                {**given, "zone_indices": ["xmin", "xmax"] if flow["ends"] == "given" else ["xmin"]}
            )
        if flow["ends"] == "open":
            level = self.placed(f"{r.choice([0, 10 ** r.uniform(0, 7)])!r}-{gravity!r}*Y")
            pressure = f"{self.rho * self.speed**2!r}*({level})"
            conditions.append({"type": "expression_pressure", "value": pressure, "zone_indices": ["xmax"]})
        fluid = {"rho": self.rho, "mu": self.rho * flow["nu"] * self.speed * self.length}
        fluid |= {"boundary_conditions": conditions, "source_terms": sources}
        if not flow.get("from_rest"):
            fluid["initial_condition"] = {"type": "expression", "value": exact}
        if "bulk" in flow:
            is_bulk = r.random() < 0.5
            value = self.speed * (1 if is_bulk else 2 * self.length**2)
            fluid["flow_rate_force"] = {"direction": 1, "value": value, "use_averaged_flow": is_bulk}
        for solver in ("pressure_solver", "velocity_solver"):
            fluid[solver] = {"type": r.choice(["auto", "auto", "iterative"])}
        return fluid

    def add_scalar(self):
        size = 10 ** self.r.uniform(-6, 4)
        exact = f"{size!r}*({self.r.choice([0, 300, 1e5])}+{self.placed(self.flow['s'])})"
        zones = ["ymin", "ymax"] if self.flow["ends"] == "periodic" else ["xmin", "xmax"]
        self.case["scalar"] = {
            "cp": 1,
            "lambda": self.case["fluid"]["mu"],
            "initial_condition": {"type": "expression", "value": exact},
            "boundary_conditions": [{"type": "expression_dirichlet", "zone_indices": zones, "value": exact}],
        }
        return f"abs(s-{exact})/{size!r}"
