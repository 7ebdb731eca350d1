"""Conjugate heat transfer: a scalar that lives in solids too."""

import copy
import json
import math
import struct

import numpy as np
from input_support import InputTest
from results_support import read_fields, read_probes
from support import main


def start(value):
    return {"type": "expression", "value": value}


def given(kind, zones, **keys):
    return {"type": kind, "zone_indices": zones, **keys}


def integrals(name="integrals", **keys):
    return {"type": "integrals", "output_file": f"{name}.csv", **keys}


def error_of(exact):
    return integrals(formulas=[{"name": "error", "value": f"(T - ({exact}))^2"}], mean=True)


def probes(fields, *points):
    coordinates = [x for point in points for x in (*point, 0)]
    return {"type": "probes", "fields": fields, "points": [{"type": "points", "coordinates": coordinates}]}


# A fluid at rest under two solids, all warming at the rate 1. The flux is continuous: 2, -2, and 6 on top.
LAYERED = "t + if(y < 1, y^2/2, if(y < 2, 0.5 + (y-1)/4 - (y-1)^2/4, 0.5 - 4*(y-2) + 8*(y-2)^2))"
LAYERS = {
    "mesh": {
        "box": {"x": [0, 1], "y": [0, 3], "elements": [2, 6]},
        "regions": [{"name": "lid", "where": "y > 2"}, {"name": "plate", "where": "y > 1"}],
        "solid": ["plate", "lid"],
    },
    "numerics": {"polynomial_order": 3},
    "time": {"end_time": 0.1, "timestep": 0.01},
    "output_precision": "double",
    "output_at_end": True,
    "fluid": {"mu": 1, "rho": 4, "boundary_conditions": [given("no_slip", ["xmin", "xmax", "ymin"])]},
    "scalar": {
        "name": "T",
        "lambda": 2,
        "cp": 0.5,
        "solids": [
            {"regions": ["plate"], "lambda": 8, "rho": 2, "cp": 3, "source": 10},
            {"regions": ["lid"], "lambda": 0.5, "source": -7},
        ],
        "initial_condition": start(LAYERED),
        "boundary_conditions": [given("neumann", ["ymax"], flux=6)],
    },
    "simulation_components": [error_of(LAYERED)],
}

# Developed flow between two heated plates.
DEVELOPED = "1.5*x + if(abs(y-0.5) < 0.5, 2*y^3 - y^4 - y, 2.5 - 10*(1 - abs(y-0.5))^2)"
PARABOLA = ["4*y*(1-y)", 0, 0]
CHANNEL = {
    "mesh": {
        "box": {"x": [0, 2], "y": [-0.5, 1.5], "elements": [2, 4]},
        "regions": [{"name": "plates", "where": "abs(y-0.5) > 0.5"}],
        "solid": ["plates"],
    },
    "numerics": {"polynomial_order": 5},
    "time": {"end_time": 0.1, "timestep": 0.01},
    "output_precision": "double",
    "output_at_end": True,
    "fluid": {
        "mu": 0.5,
        "initial_condition": start(PARABOLA),
        "boundary_conditions": [
            given("expression_velocity", ["xmin"], value=PARABOLA),
            given("outflow", ["xmax"]),
        ],
    },
    "scalar": {
        "name": "T",
        "lambda": 0.5,
        "solids": [{"regions": ["plates"], "lambda": 0.05, "source": 1}],
        "initial_condition": start(DEVELOPED),
        "boundary_conditions": [given("expression_dirichlet", ["xmin", "xmax"], value=DEVELOPED)],
    },
    "simulation_components": [error_of(DEVELOPED)],
}


def changed(case, **changes):
    """Each name is a path, with __ between its keys. None removes the last."""
    case = copy.deepcopy(case)
    for path, value in changes.items():
        *keys, last = [int(key) if key.isdigit() else key for key in path.split("__")]
        place = case
        for key in keys:
            place = place[key]
        if value is None:
            del place[last]
        else:
            place[last] = value
    return case


def re2(thermal):
    """A row of three elements under three solid ones. Faces: (element, side, code, five numbers), from 1."""
    corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
    data = f"#v002{6:9}  2{3:9}".ljust(80).encode() + struct.pack("<f", 6.54321)
    for e in range(6):
        data += struct.pack("<9d", 0, *(e % 3 + x for x, _ in corners), *(e // 3 + y for _, y in corners))
    flow = [(e, side, "W") for e in (1, 2, 3) for side in (1, 3)] + [(1, 4, "P", 3, 2), (3, 2, "P", 1, 4)]
    data += struct.pack("<d", 0)
    for block in flow, thermal:
        data += struct.pack("<d", len(block))
        for element, side, code, *numbers in block:
            data += (
                struct.pack("<7d", element, side, *numbers, *[0] * (5 - len(numbers)))
                + code.ljust(8).encode()
            )
    return data


class Conjugate(InputTest):
    def error(self, case, *arguments, **options):
        self.log = self.run_case(case, "--fresh", "--strict", *arguments, **options).stderr
        return math.sqrt(self.table("integrals.csv")["error"][-1])

    def last(self, name):
        return {key: values[-1] for key, values in self.table(name).items()}

    def last_fields(self, folder="."):
        return read_fields(sorted((self.folder / folder).glob("field0.f*"))[-1])[1]


class Exact(Conjugate):
    def test_layers_with_their_own_properties(self):
        self.assertLess(self.error(LAYERS, ranks=3), 1e-8)
        self.assertLess(self.error(changed(LAYERS, numerics__precision="single")), 1e-5)
        solid = changed(
            LAYERS,
            mesh__box={
                "x": [0, 1],
                "y": [0, 3],
                "z": [0, 1],
                "elements": [2, 3, 2],
                "periodic": [False, False, True],
            },
            mesh__map=["x + 0.1*x*(1-x)*y", "y", "z"],
            mesh__refine=2,
        )
        self.assertLess(self.error(solid, ranks=2), 1e-8)

    def test_a_filter_and_a_penalty_act_as_beside_an_insulated_wall(self):
        rough = "sin(7*x + 9*y^2)"
        case = changed(
            CHANNEL,
            scalar__solids=[{"regions": ["plates"], "lambda": 1e-12, "rho": 1e-12}],
            scalar__initial_condition=start(rough),
            scalar__boundary_conditions=[given("expression_dirichlet", ["xmin"], value=rough)],
            scalar__solver={"absolute_tolerance": 1e-11},
            scalar__source_terms=[
                {"type": "explicit_filter", "filter_modes": 2, "filter_weight": 0.3},
                {"type": "gradient_jump_penalty"},
            ],
            simulation_components=[probes(["T"], (0, 0.2), (0.3, 0.05), (1.1, 0.7))],
        )
        found = []
        for each in case, changed(case, scalar__solids=None):
            self.run_case(each, "--fresh", "--output=out")
            found.append(read_probes(self.folder / "out/probes.csv")[-1])
        np.testing.assert_allclose(*found, atol=1e-7)

    def test_a_rod_in_a_pipe(self):
        exact = "t + if(y < 1, -y^2/2, -0.5 - log(y)*3 + (y^2-1)/2)"
        case = changed(
            LAYERS,
            mesh={
                "box": {"x": [0, 1], "y": [0, 2], "elements": [1, 4]},
                "axisymmetric": True,
                "regions": [{"name": "rod", "where": "y < 1"}],
                "solid": ["rod"],
            },
            numerics__polynomial_order=7,
            fluid__boundary_conditions=[given("no_slip", ["xmin", "xmax", "ymax"])],
            scalar__lambda=1,
            scalar__solids=[{"regions": ["rod"], "lambda": 2, "rho": 3, "source": 7}],
            scalar__initial_condition=start(exact),
            scalar__boundary_conditions=[given("robin", ["ymax"], h=0.5, value="t + 2 - 3*log(2)")],
            simulation_components=[error_of(exact), {"type": "heat_flux", "zone_id": "rod"}],
        )
        self.assertLess(self.error(case, ranks=2), 1e-7)
        self.assertAlmostEqual(self.last("heat_flux_rod.csv")["flux"], 4 * math.pi, delta=1e-4)
        change = {"scalar.boundary_conditions": [given("dirichlet", ["ymin"], value=0)]}
        self.refuses("is the axis", change, "--fresh", case=case)

    def test_the_developed_channel(self):
        bulk = [{"name": "heat", "value": "u*T"}, {"name": "flow", "value": "u"}]
        components = [
            error_of(DEVELOPED),
            {"type": "heat_flux", "zone_id": "plates"},
            integrals("outlet", zone_id="xmax", formulas=bulk),
            probes(["T", "dT_dx", "dT_dy", "u"], (1, 1), (1, 1.5), (1, 1.01), (1, 0.99)),
        ]
        self.assertLess(self.error(changed(CHANNEL, simulation_components=components), ranks=2), 1e-8)
        wall, outlet = self.last("heat_flux_plates.csv"), self.last("outlet.csv")
        excess = wall["mean_value"] + 1.5 - outlet["heat"] / outlet["flow"]
        self.assertAlmostEqual(wall["mean_flux"] * 2 / (0.5 * excess), 140 / 17, delta=1e-3)
        face, back, above, below = read_probes(self.folder / "probes.csv")[3][-1]
        self.assert_close(face, [1.5, 1.5, 1, 0], 1e-6)
        self.assert_close(back, [1.5 + 2.5, 1.5, 0, 0], 1e-6)
        self.assert_close([above[2], above[3], below[2]], [9.8, 0, 6 * 0.99**2 - 4 * 0.99**3 - 1], 1e-6)

    def test_a_recycled_inlet_keeps_the_developed_channel(self):
        """That has a bulk temperature of -17/70 there."""
        inlet = given("recycled", ["inlet"], offset=[1, 0, 0], bulk_value=-17 / 70)
        case = changed(
            CHANNEL,
            mesh__zones=[{"name": "inlet", "where": "(x < 1e-9)*(abs(y-0.5) < 0.5)"}],
            fluid__boundary_conditions__0__zone_indices=["inlet"],
            numerics__polynomial_order=7,
            time={"end_time": 0.05, "timestep": 0.005},
            scalar__boundary_conditions=[*CHANNEL["scalar"]["boundary_conditions"], inlet],
        )
        self.assertLess(self.error(case, ranks=3), 1e-7)
        inlet["bulk_value"] = 1
        self.assertGreater(self.error(changed(case, scalar__boundary_conditions__1=inlet)), 0.1)
        change = {"scalar.boundary_conditions": [{**inlet, "zone_indices": ["inlet", "xmin"]}]}
        self.refuses("with no face on a solid", change, "--fresh", case=case)

    def test_a_slab_cools_through_its_solid_half(self):
        """With h / lambda = 2, it decays at the rate 1.1596576."""
        case = changed(
            LAYERS,
            mesh={
                **LAYERS["mesh"],
                "map": ["x", "y/3", "z"],
                "regions": [{"name": "lid", "where": "y > 0.5"}],
                "solid": ["lid"],
            },
            time={"end_time": 2, "timestep": 0.02},
            scalar__solids=[{"regions": ["lid"], "lambda": 2, "cp": 2}],
            scalar__initial_condition=start(1),
            scalar__boundary_conditions=[given("robin", ["ymax"], h=4, value=0)],
            simulation_components=[integrals(fields=["T"])],
        )
        self.run_case(case)
        heat = self.table("integrals.csv")["T"]
        self.assertAlmostEqual(math.log(heat[-2] / heat[-1]) / 0.02, 1.1596576, delta=2e-5)

    def test_the_order_in_time_with_properties_of_the_scalar(self):
        case = changed(
            CHANNEL,
            fluid__freeze=True,
            fluid__initial_condition=start(["y*(1-y)", 0, 0]),
            scalar__lambda="0.5 + 0.1*T",
            scalar__cp="1 + 0.2*T",
            scalar__solids__0={
                "regions": ["plates"],
                "lambda": "2 + T",
                "rho": "2 + sin(3*t)",
                "cp": "1 + T^2/4",
                "source": "30*sin(3*t)^4*(1 + x) - T^3",
            },
            scalar__solver={"absolute_tolerance": 1e-12},
            scalar__initial_condition=start(0),
            scalar__boundary_conditions=[given("neumann", ["ymax"], flux="-T^2")],
            numerics__polynomial_order=3,
        )
        for order in 2, 3:
            values = []
            for dt in 0.02, 0.01, 0.005:
                change = {"time": {"end_time": 0.6, "timestep": dt}, "numerics.time_order": order}
                self.run_case(case, "--fresh", change=change)
                values.append(self.last_fields()[-1])
            coarse, fine = (np.abs(values[n] - values[n + 1]).max() for n in (0, 1))
            self.assertAlmostEqual(math.log2(coarse / fine), order, delta=0.3)

    def test_conductivities_that_vary_in_both_parts(self):
        """The flux is 1.5 throughout. In the fluid, half of what varies is an eddy diffusivity."""
        exact = "if(y < 1, sqrt(1 + 3*y) - 1, exp(0.75*(y-1)))"
        eddies = {"name": "eddy", "freeze": True, "initial_condition": start("(sqrt(1 + 3*y) - 1)/4")}
        scalar = changed(
            LAYERS["scalar"],
            alphat={"nut_dependency": False, "alphat_field": "eddy"},
            solids=[{"regions": ["plate", "lid"], "lambda": "2/T", "source": f"1e5*({exact} - T)"}],
            initial_condition=start(exact),
            boundary_conditions=[given("expression_dirichlet", ["ymin", "ymax"], value=exact)],
        )
        fluxes = [{"type": "heat_flux", "zone_id": zone} for zone in ("plate", "ymax")]
        case = changed(
            LAYERS,
            scalar=None,
            scalars=[{**scalar, "lambda": "1 + T/2"}, eddies],
            numerics__polynomial_order=7,
            simulation_components=[error_of(exact), *fluxes],
        )
        self.assertLess(self.error(case, ranks=2), 1e-6)
        for zone in "plate", "ymax":
            self.assertAlmostEqual(self.last(f"heat_flux_{zone}.csv")["flux"], 1.5, delta=1e-4)

    def test_a_closed_gas_keeps_the_energy_that_the_solid_gives_it(self):
        """That of the gas is p0 V / (gamma - 1)."""
        case = changed(
            LAYERS,
            fluid__rho=None,
            fluid__mu=0.1,
            fluid__low_mach={"gas_constant": 1, "p0": 1},
            numerics__polynomial_order=7,
            time={"end_time": 0.5, "timestep": 0.01},
            scalar={
                "name": "temperature",
                "lambda": 1,
                "cp": 3.5,
                "initial_condition": start(1),
                "solids": [{"regions": ["plate", "lid"], "lambda": 5, "rho": 2, "source": "12*t^2"}],
            },
            simulation_components=[
                integrals("gas", fields=["p0"]),
                integrals("solid", fields=["temperature"], regions=["plate", "lid"]),
            ],
        )
        self.run_case(case, ranks=2)
        gas, solid = 2.5 * (self.last("gas.csv")["p0"] - 1), 2 * (self.last("solid.csv")["temperature"] - 2)
        self.assertGreater(gas, 0.05)
        self.assertAlmostEqual(gas + solid, 1, delta=2e-4)

    def test_metals_beside_water_and_air(self):
        """The heat that a floating block gives off is all accounted for, in SI units."""
        pairs = (
            (0, 1e6, 1, "double"),
            (0, 1e3, 0.8, "single"),
            (1, 1e4, 3e3, "double"),
            (2, 1e3, 0.8, "double"),
        )
        for z, ratio, capacity, precision in pairs:
            box = {"x": [0, 3e-3], "y": [0, 3e-3], "elements": [6, 6]}
            if z:
                box = {**box, "z": [0, 1e-3], "elements": [6, 6, z], "periodic": [False, False, True]}
            block = {"name": "block", "where": "(abs(x - 1.5e-3) < 1e-3)*(abs(y - 1.5e-3) < 5e-4)"}
            case = changed(
                LAYERS,
                mesh={"box": box, "regions": [block], "solid": ["block"]},
                numerics={"polynomial_order": 5, "precision": precision},
                time={"end_time": 2, "timestep": 0.1},
                fluid={
                    "mu": 1e-3,
                    "rho": 1e3,
                    "freeze": True,
                    "boundary_conditions": [given("no_slip", [1, 2, 3, 4])],
                },
                scalar={
                    "name": "T",
                    "lambda": 0.6,
                    "cp": 4e3,
                    "initial_condition": start(300),
                    "solids": [
                        {
                            "regions": ["block"],
                            "lambda": 0.6 * ratio,
                            "rho": 4e6 * capacity,
                            "source": f"{1e11 * capacity}*x",
                        }
                    ],
                },
                simulation_components=[
                    integrals(fields=["T - 300"], mean=True),
                    integrals("block", fields=["T - 300"], regions=["block"], mean=True),
                ],
            )
            with self.subTest(ratio=ratio, precision=precision):
                log = self.run_case(case, "--fresh", "--strict", ranks=max(z, 1)).stderr
                self.assertEqual("T solver: direct" in log, ratio / capacity > 100)
                everywhere, inside = self.last("integrals.csv")["T - 300"], self.last("block.csv")["T - 300"]
                gained = 4e6 * (4.5 * everywhere + (capacity - 1) * inside)
                self.assertAlmostEqual(
                    gained / (2 * 1.5e8 * capacity), 1, delta=1e-4 if precision == "single" else 1e-6
                )


class Meshes(Conjugate):
    WAVE = "exp(-(2*pi/3)^2*t)*sin(2*pi*x/3 + 1) + if(y < 1, 4*y, 3 + y)"

    def periodic_case(self, mesh_file, bottom, top):
        """Both parts have the same diffusivity, so a wave along x decays alike in them."""
        return changed(
            LAYERS,
            mesh=None,
            mesh_file=mesh_file,
            numerics__polynomial_order=7,
            time={"end_time": 0.005, "timestep": 0.0005},
            fluid={"mu": 1, "boundary_conditions": [given("no_slip", ["W"])]},
            scalar={
                "name": "T",
                "lambda": 1,
                "solids": [{"regions": ["solid"], "lambda": 4, "rho": 4}],
                "initial_condition": start(self.WAVE),
                "boundary_conditions": [
                    given("expression_dirichlet", [bottom], value=self.WAVE),
                    given("neumann", [top], flux=4),
                ],
            },
            simulation_components=[error_of(self.WAVE)],
        )

    def test_the_second_block_of_an_re2_has_the_scalars_zones(self):
        pairs = [(1, 4, "P", 3, 2), (3, 2, "P", 1, 4), (4, 4, "P", 6, 2), (6, 2, "P", 4, 4)]
        letters = [face for e in (1, 2, 3) for face in ((e, 1, "t"), (e + 3, 3, "f"))]
        self.write("letters.re2", re2(letters + pairs))
        case = self.periodic_case("letters.re2", "t", "f")
        case["simulation_components"].append({"type": "heat_flux", "zone_id": "t"})
        self.assertLess(self.error(case, ranks=3), 1e-5)
        self.assertAlmostEqual(self.last("heat_flux_t.csv")["flux"], -12, delta=1e-4)
        report = json.loads(self.whorl("check", "case.json", "--json").stdout)
        self.assertEqual(
            {(zone["name"], zone["faces"]) for zone in report["scalar_zones"]}, {("t", 3), ("f", 3)}
        )
        self.assertLess(self.error(self.periodic_case("letters.re2", "W", "f")), 1e-5)

        sides = [(0, 1, 7), (3, 3, 8), (0, 3, 9), (3, 1, 9)]
        ids = [(e + above, side, "MSH", 0, 0, 0, 0, label) for e in (1, 2, 3) for above, side, label in sides]
        self.write("ids.re2", re2(ids + pairs))
        self.assertLess(self.error(self.periodic_case("ids.re2", 7, 8)), 1e-5)
        self.write("bad.re2", re2([*letters, (1, 4, "I"), (3, 2, "I")]))
        self.refuses(
            "periodic for the velocity", None, "--fresh", case=self.periodic_case("bad.re2", "t", "f")
        )

    def test_gmsh_with_periodic_zones_of_the_solids_own(self):
        names = ["W", "top", "face", "in", "out", "solid_in", "solid_out"]
        lines = [
            (1, 1, 2),
            (1, 2, 3),
            (1, 3, 4),
            (2, 9, 10),
            (2, 10, 11),
            (2, 11, 12),
            (3, 5, 6),
            (3, 6, 7),
            (3, 7, 8),
        ]
        lines += [(4, 1, 5), (5, 4, 8), (6, 5, 9), (7, 8, 12)]
        cells = [f"1 2 {group} {group} {a} {b}" for group, a, b in lines]
        cells += [f"3 2 {8 + (n > 4)} {8 + (n > 4)} {n} {n + 1} {n + 5} {n + 4}" for n in (5, 1, 2, 6, 7, 3)]
        parts = {
            "PhysicalNames": [f'1 {n + 1} "{name}"' for n, name in enumerate(names)]
            + ['2 8 "water"', '2 9 "solid"'],
            "Nodes": [f"{n + 1} {n % 4} {n // 4} 0" for n in range(12)],
            "Elements": [f"{n + 1} {cell}" for n, cell in enumerate(cells)],
        }
        text = "".join(
            "\n".join([f"${name}", str(len(rows)), *rows, f"$End{name}\n"]) for name, rows in parts.items()
        )
        self.write("mesh.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" + text)
        case = self.periodic_case("mesh.msh", "W", "top")
        case["mesh"] = {"solid": ["solid"], "periodic": [["in", "out"], ["solid_in", "solid_out"]]}
        case["simulation_components"].append({"type": "heat_flux", "zone_id": "face"})
        self.assertLess(self.error(case, ranks=2), 1e-5)
        self.assertAlmostEqual(self.last("heat_flux_face.csv")["flux"], 12, delta=1e-4)

    def test_a_solid_that_is_left_out_is_a_boundary(self):
        conditions = [given("neumann", ["lid"], flux=-2)]
        case = changed(
            LAYERS, scalar__solids=LAYERS["scalar"]["solids"][:1], scalar__boundary_conditions=conditions
        )
        self.assertLess(self.error(case, "--output=.", ranks=2), 1e-8)
        self.assertEqual(self.last_fields().shape[1], 8)

    def test_fluids_that_touch_only_through_solids(self):
        """On a chessboard that is periodic, a node between two fluids has the terms of both."""
        exact = "t + exp(-pi^2*t)*sin(pi*x)"
        case = changed(
            LAYERS,
            mesh={
                "box": {"x": [0, 2], "y": [0, 2], "elements": [4, 2], "periodic": [True, False]},
                "regions": [{"name": "black", "where": "(x < 1)*(y < 1) + (x > 1)*(y > 1)"}],
                "solid": ["black"],
            },
            numerics__polynomial_order=7,
            time={"end_time": 0.002, "timestep": 0.0002},
            fluid={"mu": 1, "freeze": True, "boundary_conditions": [given("no_slip", ["ymin", "ymax"])]},
            scalar={
                "name": "T",
                "lambda": 1,
                "source_terms": [{"type": "constant", "values": [1]}],
                "solids": [{"regions": ["black"], "lambda": 1, "source": 1}],
                "initial_condition": start(exact),
            },
            simulation_components=[error_of(exact)],
        )
        self.assertLess(self.error(case, ranks=3), 1e-5)

    def test_the_channel_of_nek5000(self):
        case = changed(
            CHANNEL,
            mesh=None,
            mesh_file=str(self.data("physics/nek5000/conj_ht.re2")),
            time={"end_time": 50, "timestep": 0.05},
            fluid__freeze=True,
            fluid__boundary_conditions=[given("no_slip", ["W", "v", "O"])],
            scalar__solids__0__regions=["solid"],
            scalar__initial_condition=start(0),
            scalar__boundary_conditions=[given("dirichlet", ["t"], value=0)],
            simulation_components=[],
        )
        self.run_case(case)
        self.assertAlmostEqual(self.last_fields()[-1].max(), 13.1226, delta=0.002)


class Results(Conjugate):
    def test_the_fluids_own_are_as_without_the_solids(self):
        components = [
            integrals(),
            {"type": "force_torque", "zone_id": "plates"},
            probes(["p", "vorticity_z"], (0.3, 1), (1, 0)),
        ]
        case = changed(CHANNEL, fluid__initial_condition=start([0, 0, 0]), simulation_components=components)
        self.run_case(case, "--output=with", ranks=2)
        self.run_case(changed(case, scalar__solids=None), "--output=without", ranks=2)
        for name in set(self.names("with/*.csv")) - {"history.csv"}:
            self.assertEqual(
                (self.folder / "with" / name).read_text(), (self.folder / "without" / name).read_text()
            )
        both, alone = self.last_fields("with"), self.last_fields("without")
        np.testing.assert_array_equal(both[-4:-1, 2:6], alone[-4:-1])
        self.assertFalse(both[-4:-1, [0, 1, 6, 7]].any())

    def test_components_take_in_the_solids(self):
        components = [
            *({"type": "heat_flux", "zone_id": zone} for zone in ("plate", "ymax")),
            *({"type": "wall", "zone_id": zone} for zone in ("plate", "ymax")),
            integrals(fields=["T", "1"]),
            integrals("plate", fields=["T", "1"], regions=["plate"]),
            integrals("side", fields=["T", "1"], zone_id="xmin"),
            integrals("top", fields=["dT_dy*ny", "1"], zone_id="ymax"),
            {"type": "statistics", "field": "T", "avg_direction": "x", "start_time": 0.09},
            {"type": "user_stats", "fields": ["T"], "start_time": 0.09, "output_file": "mean"},
            {"type": "field_writer", "fields": ["dT_dy"]},
            {"type": "slice", "field": "T", "size": 64, "vertical": [2.2, 2.8]},
        ]
        self.run_case(changed(LAYERS, simulation_components=components), "--strict", ranks=3)
        for zone, flux, value in ("plate", 2, 0.6), ("ymax", 6, 4.6):
            total, wall = self.last(f"heat_flux_{zone}.csv"), self.table(f"wall_{zone}.csv")
            self.assert_close([total["flux"], total["mean_value"]], [flux, value], 1e-6)
            self.assert_close(wall["heat_flux"] + wall["scalar"], [flux] * 7 + [value] * 7, 1e-6)
        heat = [1 / 6 + 0.1, 13 / 24 + 0.1, 7 / 6 + 0.1]
        for name, expected in ("integrals", sum(heat)), ("plate", heat[1]), ("side", sum(heat)), ("top", 12):
            self.assert_close(list(self.last(f"{name}.csv").values())[2:], [expected, 1], 1e-6)

        def exact(y):
            return 0.1 + np.where(
                y < 1, y**2 / 2, np.where(y < 2, 0.5 + (y - 1) * (2 - y) / 4, 8 * (y - 2.25) ** 2)
            )

        profile = self.table("statistics.csv")
        self.assertEqual(len(profile["y"]), 19)
        self.assert_close(profile["s"], exact(np.array(profile["y"])), 1e-7)
        y, mean = read_fields(self.folder / "mean0.f00000")[1][1:]
        np.testing.assert_allclose(mean, exact(y), atol=1e-7)
        value, slope = self.last_fields()[-2:]
        np.testing.assert_allclose(value, exact(y), atol=1e-7)
        part = y.mean(axis=1, keepdims=True) // 1
        np.testing.assert_allclose(
            slope, np.where(part == 0, y, np.where(part == 1, 0.75 - y / 2, 16 * y - 36)), atol=1e-6
        )
        self.assertTrue(self.names("slice*.png"))


class Files(Conjugate):
    CASE = changed(
        CHANNEL,
        output_checkpoints=True,
        scalar__initial_condition=start(1),
        scalar__cp="1 + T/10",
        scalar__solids__0={
            "regions": ["plates"],
            "lambda": "500 + 10*T",
            "rho": 3,
            "source": "20*x*cos(t) - T",
        },
        scalar__boundary_conditions=[given("robin", ["ymax"], h=2, value=0)],
        simulation_components=[
            {"type": "heat_flux", "zone_id": "plates"},
            {"type": "statistics", "field": "T", "compute_value": 1},
            integrals(fields=["T"]),
        ],
    )

    def test_a_resume_has_the_same_bits(self):
        for precision, ranks in ("double", 2), ("single", 1):
            case = changed(
                self.CASE, numerics__precision=precision, time={"end_time": 0.125, "timestep": 1 / 128}
            )
            self.run_case(case, "--output=once", "--fresh", ranks=ranks)
            self.run_case(case, "--output=twice", "--fresh", change={"time.end_time": 0.0625}, ranks=ranks)
            self.assertIn("resuming", self.run_case(case, "--output=twice", ranks=ranks).stderr)
            np.testing.assert_array_equal(self.last_fields("once")[-4:], self.last_fields("twice")[-4:])
            self.assertEqual(
                self.table("once/heat_flux_plates.csv"), self.table("twice/heat_flux_plates.csv")
            )
            once, twice = (
                read_fields(sorted(self.folder.glob(f"{name}/statistics0.f*"))[-1])
                for name in ("once", "twice")
            )
            np.testing.assert_array_equal(once[1][-16:], twice[1][-16:])

    def test_starts_and_post_take_both_parts(self):
        self.run_case(self.CASE, "--output=long", change={"time.end_time": 0.2})
        self.run_case(self.CASE, "--output=fld", ranks=2)
        self.run_case(self.CASE, "--output=vtk", change={"fluid.output_format": "vtkhdf"}, ranks=2)
        self.run_case(self.CASE, "--output=on", change={"time.end_time": 0.2, "restart_file": "fld"}, ranks=3)
        np.testing.assert_allclose(self.last_fields("on")[-1], self.last_fields("long")[-1], atol=1e-6)
        heat, flux = self.last("fld/integrals.csv")["T"], self.last("fld/heat_flux_plates.csv")["flux"]
        files = [
            sorted(self.folder.glob(pattern))[-1]
            for pattern in ("fld/field0.f*", "vtk/field_*.vtkhdf", "fld/*.h5")
        ]
        for file, refine in zip(files, (1, 1, 2), strict=True):
            field = {"type": "field", "file_name": str(file), "interpolate": refine > 1}
            change = {"scalar.initial_condition": field, "time.end_time": 0.01, "mesh.refine": refine}
            self.run_case(self.CASE, "--output=start", "--fresh", change=change)
            self.assertAlmostEqual(self.table("start/integrals.csv")["T"][0], heat, delta=1e-7)
            self.case_file(changed(self.CASE, simulation_components__1=None))
            self.whorl("post", "case.json", file, "--output=post", "--device=cpu")
            self.assertAlmostEqual(self.last("post/integrals.csv")["T"], heat, delta=1e-7)
            self.assertAlmostEqual(self.last("post/heat_flux_plates.csv")["flux"], flux, delta=1e-6)

    def test_a_file_at_rest_tells_its_solids(self):
        dye = {"name": "dye", "lambda": 1, "initial_condition": start("1 + x*y")}
        case = changed(
            CHANNEL,
            scalar=None,
            scalars=[CHANNEL["scalar"], dye],
            fluid__initial_condition=None,
            fluid__boundary_conditions=[given("no_slip", ["xmin", "xmax"])],
            time__end_time=0.01,
            simulation_components=[integrals(formulas=[{"name": "error", "value": "(dye - 1 - x*y)^2"}])],
        )
        for form, file in ("nek5000", "field0.f00000"), ("vtkhdf", "field_00000.vtkhdf"):
            self.run_case(case, f"--output={form}", change={"fluid.output_format": form}, ranks=2)
            field = {"type": "field", "file_name": f"{form}/{file}", "interpolate": True}
            change = {"scalars[1].initial_condition": field, "mesh.refine": 3}
            self.run_case(case, "--output=fine", "--fresh", change=change, ranks=3)
            self.assertLess(self.table("fine/integrals.csv")["error"][0], 1e-20)
        names = self.folder / "nek5000/field0.names"
        (entry,) = json.loads(names.read_text())
        self.assertEqual(entry["solids"], [[1, 2], [7, 8]])
        for runs in [[1, 9]], [[3, 4], [1, 2]], [1, 2], "all":
            names.write_text(json.dumps([{**entry, "solids": runs}]))
            log = self.whorl("post", "case.json", "nek5000/field0.f00000", "--device=cpu", status=2).stderr
            self.assertIn("field0.names: entry 1: solids: must list", log)

    def test_a_file_with_solids_starts_a_fluid_whose_elements_are_copies(self):
        mean = [integrals(formulas=[{"name": "error", "value": "(u - 4*y*(1-y))^2"}])]
        for copies in {"mesh.refine": 2}, {"mesh.extrude": {"z": [0, 1], "layers": 3, "periodic": True}}:
            change = copies | {"numerics.polynomial_order": 3, "simulation_components": mean}
            self.run_case(CHANNEL, "--output=old", "--fresh", "--steps=0", change=change)
            change["fluid.initial_condition"] = {"type": "field", "file_name": "old/field0.f00000"}
            case = changed(CHANNEL, scalar=None)
            self.run_case(case, "--output=new", "--fresh", "--strict", "--steps=0", change=change, ranks=2)
            self.assertLess(self.table("new/integrals.csv")["error"][0], 1e-20)

    def test_a_file_with_as_many_elements_as_the_fluid_keeps_its_solids(self):
        for form, file in ("nek5000", "field0.f00000"), ("vtkhdf", "field_00000.vtkhdf"):
            self.run_case(CHANNEL, "--steps=0", f"--output={form}", change={"fluid.output_format": form})
            layers = {"z": [0, 1], "layers": 2, "periodic": True}
            change = {
                "mesh.extrude": layers,
                "restart_file": f"{form}/{file}",
                "scalar.initial_condition": None,
            }
            self.run_case(CHANNEL, "--steps=0", "--output=new", "--fresh", "--strict", change=change)
            self.assertLess(self.table("new/integrals.csv")["error"][0], 1e-20)

    def test_solids_that_a_checkpoint_lacks_start_from_their_formula(self):
        self.run_case(
            changed(LAYERS, scalar__solids=None, scalar__boundary_conditions=None), "--output=alone"
        )
        lid = integrals(formulas=[{"name": "error", "value": f"(T - ({LAYERED}))^2"}], regions=["lid"])
        change = {"time.end_time": 0.11, "restart_file": "alone", "simulation_components": [lid]}
        self.run_case(LAYERS, "--output=on", change=change)
        self.assertLess(self.table("on/integrals.csv")["error"][0], 1e-20)

    def test_a_field_file_of_the_fluid_alone_starts_another_mesh(self):
        alone = changed(CHANNEL, scalar__solids=None, scalar__boundary_conditions=None)
        warmer = f"{DEVELOPED} + y*(1 - y)"
        squares = {0: f"(T - ({warmer}))^2", "plates": f"(T - ({DEVELOPED}))^2"}
        for form, file in ("nek5000", "field0.f00001"), ("vtkhdf", "field_00001.vtkhdf"):
            change = {
                "fluid.output_format": form,
                "mesh.box.elements": [3, 4],
                "scalar.freeze": True,
                "scalar.initial_condition": start(warmer),
                "time": {"end_time": 0.001, "timestep": 0.001},
            }
            self.run_case(alone, f"--output={form}", change=change)
            for region, square in squares.items():
                error = integrals(formulas=[{"name": "error", "value": square}], regions=[region])
                change = {"restart_file": f"{form}/{file}", "simulation_components": [error]}
                log = self.run_case(CHANNEL, "--steps=0", "--output=new", "--fresh", change=change).stderr
                self.assertIn("in the fluid alone, so the solids start from its initial_condition", log)
                self.assertLess(self.table("new/integrals.csv")["error"][0], 1e-20)

    def test_a_start_from_the_fluid_alone_is_told(self):
        self.run_case(changed(self.CASE, scalar__solids=None), "--output=alone")
        log = self.run_case(
            self.CASE, "--output=on", change={"time.end_time": 0.11, "restart_file": "alone"}
        ).stderr
        self.assertIn("in the fluid alone, so the solids start from its initial_condition", log)
        self.assertIn(
            "in the fluid alone", self.whorl("post", "case.json", "alone", "--device=cpu", status=2).stderr
        )


class Refusals(Conjugate):
    def test_bad_solids(self):
        plate = "scalar.solids[0]"
        for message, change in {
            'solids[0].regions: the mesh has no region "plat"': {f"{plate}.regions": ["plat"]},
            'the region "plate" is fluid': {"mesh.solid": ["lid"]},
            "is in entry 0 already": {f"{plate}.regions": ["plate", "lid"]},
            "solids[0].lambda: must be positive, but is -1 at (": {f"{plate}.lambda": "if(y > 1.6, -1, 8)"},
            "solids[0].cp: must be positive": {f"{plate}.cp": "0.62 - T"},
            "solids[0].source: must be finite": {f"{plate}.source": "1/x"},
            "solids[0].source: cannot use u": {f"{plate}.source": "u"},
            "cannot use p": {"scalar.boundary_conditions[0].flux": "p"},
            "lies between the fluid and a solid": {"scalar.boundary_conditions[0].zone_indices": ["plate"]},
            "a frozen scalar": {"scalar.freeze": True},
        }.items():
            self.refuses(message, change, "--fresh", case=LAYERS)
        other = {"name": "c", "lambda": 1, "solids": [{"regions": ["plate"], "lambda": 1}]}
        self.refuses(
            "must have the same regions", case=changed(LAYERS, scalar=None, scalars=[LAYERS["scalar"], other])
        )
        for command in "steady", "stability":
            self.assertIn("take no solids", self.whorl(command, self.case_file(LAYERS), status=2).stderr)


if __name__ == "__main__":
    main()
