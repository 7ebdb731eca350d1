"""whorl import, of .par files and of Neko's cases from before 1.0."""

import json
import math
import shutil
import struct

from input_support import InputTest, probes
from support import long_study, main
from test_check import CORNERS

GAP = "FILL IN: "


def stack(*blocks, solid=False):
    """A 2D .re2 of a fluid element, 0 < x < 2 and -1 < y < 1, and perhaps a solid one on top. A block has a
    code, an id or None for each side of each element, from its bottom."""
    data = f"#v002{1 + solid:9}  2{1:9}".ljust(80).encode() + struct.pack("<f", 6.54321)
    for y in range(0, 1 + 2 * solid, 2):
        data += struct.pack("<9d", 0, 0, 2, 2, 0, y - 1, y - 1, y + 1, y + 1)
    data += struct.pack("<d", 0)
    for block in blocks:
        data += struct.pack("<d", sum(side is not None for side in block))
        for face, side in enumerate(block):
            code, number = (side, 0) if isinstance(side, str) else ("MSH", side)
            if side is not None:
                data += struct.pack("<7d", 1 + face // 4, 1 + face % 4, 0, 0, 0, 0, number)
                data += code.ljust(8).encode()
    return data


def channel(*sides):
    return stack(sides)


def cube(*zones):
    """An .nmsh of one element, with a type and a label for each face."""
    vertices = b"".join(struct.pack("<i3d", n + 1, *corner) for n, corner in enumerate(CORNERS))
    records = (
        struct.pack("<9i", 1, face, 0, label, 0, 0, 0, 0, kind) for face, (kind, label) in enumerate(zones, 1)
    )
    return (
        struct.pack("<3i", 1, 3, 1)
        + vertices
        + struct.pack("<i", 6)
        + b"".join(records)
        + struct.pack("<i", 0)
    )


NEKRS_25 = """userSections = MINE
[GENERAL]
polynomialOrder = 4   # low
numSteps = 1e1
endTime = 7
dt = 2e-02
checkpointControl = simulationTime
checkpointInterval = 0.1
checkpointPrecision = 64
regularization = hpfrt + nModes = 1 + scalingCoeff=1e+1
scalars = Dye

[MESH]
file = "Duct.re2"
[FLUID PRESSURE]
residualTol = 1e-11
preconditioner = multigrid
[FLUID VELOCITY]
boundaryTypeMap = udfDirichlet, zeroNeumann, zeroDirichlet
rho = 2
viscosity = 1/sqrt(100)
[SCALAR]
transportCoeff = 3
[SCALAR DYE]
boundaryTypeMap = udfDirichlet, zeroNeumann, udfNeumann
diffusionCoeff = -4
regularization = none
[MINE]
U0 = 1.5
"""

UDF = """#include "udf.hpp"
static int count; // void unused() { count++; }
void UDF_Setup0(MPI_Comm comm, setupAide &options) { /* options.clear(); */ }
#ifdef __okl__
void udfDirichlet(bcData *bc)
{
  if (isField("fluid velocity")) { bc->uxFluid = 1; }
}
#endif
"""

NEK5000 = """[GENERAL]
stopAt = endTime ; or numSteps
endTime = 3
dt = -0.1
variableDt = yes
targetCFL = 2
extrapolation = OIFS
timeStepper = BDF3
filtering = hpfrt
filterWeight = 8
filterCutoffRatio = 0.7
constFlowRate = X
meanVelocity = \\
   0.5
userParam01 = 4
[VELOCITY]
viscosity = -50
residualTol = 1e-8
"""

SIZE = "c     parameter (lx1=4)\n      parameter (ldim=2)\n      parameter (lx1=6, lxd=3*lx1/2) ! points\n"

USR = """      subroutine userf(ix,iy,iz,eg)
      include 'SIZE'
c     ffx = 1
      ffx = 0.0
      return
      end
      subroutine useric(ix,iy,iz,
     $                  eg)
      ux = 0
      end
"""


class ImportTest(InputTest):
    def translate(self, name, text=None, **options):
        if text is not None:
            self.write(name, text)
        output = (self.folder / name).with_suffix(".json")
        output.unlink(missing_ok=True)
        self.log = self.whorl("import", name, **options).stderr
        file = json.loads(output.read_text())
        self.notes = "\n".join(file["notes"])
        self.gaps = "\n".join(file["case"].get("gaps", []))
        return file["case"]

    def assert_conditions(self, owner, *expected):
        self.assertEqual(
            [(c["type"], *c["zone_indices"]) for c in owner["boundary_conditions"]], list(expected)
        )


class Par(ImportTest):
    def test_a_case_runs_once_its_gaps_are_filled(self):
        self.write("Duct.re2", channel(3, 2, 3, 1))
        self.write("a.udf", UDF)
        case = self.translate("a.par", NEKRS_25, ranks=3)
        numerics = {"polynomial_order": 4, "time_order": 2, "dealias": True, "dealiased_polynomial_order": 7}
        self.assertEqual((case["numerics"], case["time"]), (numerics, {"timestep": 0.02, "end_time": 0.2}))
        fluid, (dye,) = case["fluid"], case["scalars"]
        self.assertEqual((fluid["rho"], fluid["mu"], dye["lambda"], dye["cp"]), (2, 0.1, 0.25, 1.5))
        self.assertEqual(fluid["source_terms"], [{"type": "hpfrt", "filter_modes": 1, "filter_weight": 10}])
        self.assertNotIn("source_terms", dye)
        self.assert_conditions(fluid, ("expression_velocity", 1), ("outflow", 2), ("no_slip", 3))
        self.assert_conditions(dye, ("expression_dirichlet", 1), ("neumann", 3))
        self.assertRegex(self.gaps, "^FILL IN: a.udf, line 5: udfDirichlet has code; [^\n]*$")
        for note in "nekRS 25", "line 5: endTime = 7: left out", "line 17: preconditioner":
            self.assertIn(note, self.notes)

        profile = ["U0*(1 - y^2)", 0, 0]
        filling = {
            "fluid.initial_condition.value": profile,
            "fluid.boundary_conditions[0].value": profile,
            "scalars[0].initial_condition.value": 1,
            "scalars[0].boundary_conditions[0].value": 1,
            "scalars[0].boundary_conditions[1].flux": 0,
            "gaps": None,
        }
        refusal = self.whorl("check", "a.json", status=2).stderr
        for key in filling:
            self.assertIn(f"case.{key}", refusal)
        self.refuses("1 gap marked", dict(list(filling.items())[:-1]), case="a.json")
        self.run_case("a.json", "--strict", change=filling)
        self.assert_close(self.table()["energy"], [1.5**2 * 4 / 15] * 10, relative=1e-7)
        self.assertEqual(len(self.names("field0.f*")), 3)

    def test_nek5000_with_no_code_has_no_gap(self):
        for name, content in ("b.re2", channel("W", "O", "SYM", "ON")), ("SIZE", SIZE), ("b.usr", USR):
            self.write(name, content)
        case = self.translate("b.par", NEK5000)
        self.assertNotIn(GAP, json.dumps(case))
        numerics = {"polynomial_order": 5, "time_order": 3, "dealias": True, "dealiased_polynomial_order": 9}
        self.assertEqual(case["numerics"], {**numerics, "oifs": True})
        time = {"variable_timestep": True, "target_cfl": 2, "max_timestep": 0.1, "end_time": 3}
        self.assertEqual((case["time"], case["mesh"]), (time, {"dimension": 2}))
        fluid = case["fluid"]
        self.assertEqual((fluid["Re"], fluid["velocity_solver"]), (50, {"weighted_tolerance": 1e-8}))
        self.assertEqual(fluid["flow_rate_force"], {"direction": 1, "value": 0.5, "use_averaged_flow": True})
        self.assertEqual(fluid["source_terms"], [{"type": "hpfrt", "filter_modes": 2, "filter_weight": 8}])
        self.assert_conditions(
            fluid, ("no_slip", "W"), ("outflow", "O"), ("symmetry", "SYM"), ("normal_outflow", "ON")
        )
        self.whorl("check", "b.json", "--strict")

        self.write("b.usr", USR.replace("ffx = 0.0", "ffx = 0.1").replace("ux = 0", "ux = y"))
        case = self.translate("b.par", NEK5000 + "[PROBLEMTYPE]\naxiSymmetry = yes\n[MESH]\nhrefine = 2,3")
        self.assertIn("b.usr, line 1: userf has code", self.gaps)
        self.assertIn("useric", case["fluid"]["initial_condition"]["value"])
        self.assertEqual(case["mesh"], {"axisymmetric": True, "refine": 6})

    def test_code_that_goes_on_elsewhere_is_a_gap(self):
        for name, content in ("b.re2", channel("W", "O", "SYM", "ON")), ("SIZE", SIZE):
            self.write(name, content)
        for code, gap in [
            ("ffx =\n     $ 2.0", "userf has code"),
            ("ffx = 0.0\n     & + 2.0", "userf has code"),
            ("include 'force.inc'", "includes force.inc"),
            ('ffx = 0.0\n#include "Force.f"', "includes Force.f"),
        ]:
            self.write("b.usr", USR.replace("ffx = 0.0", code))
            self.translate("b.par", NEK5000)
            self.assertIn(gap, self.gaps)

    def test_values_keep_the_meaning_that_their_solver_gives_them(self):
        self.write("b.re2", channel("A", "P", "W", "P"))
        general = "[GENERAL]\nstartFrom = 0\nuserParam01 = 1/3\nfiltering = hpfrt\nfilterCutoffRatio = 1.0\n"
        rate = "filterWeight = 10\nconstFlowRate = X\nmeanVolumetricFlow = 0.125\n"
        rest = "[PROBLEMTYPE]\naxiSymmetry = yes\n[VELOCITY]\nviscosity = 1\n"
        case = self.translate("b.par", general + rate + rest)
        self.assertAlmostEqual(case["fluid"]["flow_rate_force"]["value"], math.pi / 4)
        self.assertFalse({"restart_file", "source_terms"} & {*case, *case["fluid"]})
        self.assertIn("1/3: Nek5000 reads only the first number", self.gaps)
        case = self.translate("a.par", NEKRS_25 + "[PROBLEMTYPE]\nequation = stokes\n")
        self.assertEqual([case["fluid"]["advection"], case["scalars"][0]["advection"]], [False, False])

    def test_letters_say_what_a_zone_is(self):
        """Whorl labels W, O and v as 1, 2 and 3, but user code gives them the ids of the list."""
        self.write("c.re2", channel("W", "O", "W", "v"))
        par = (
            '[GENERAL]\npolynomialOrder=3\nstopAt=endTime\nendTime=1\nstartFrom="A+b.f00001"+time=0.5\n'
            "dt = targetCFL=4 + max=1e-2 + initial=1e-3\n[VELOCITY]\nboundaryTypeMap = inlet, outlet, wall\n"
            "viscosity = 1\n[TEMPERATURE]\nconductivity = -7\nboundaryTypeMap = inlet, insulated, flux\n"
        )
        case = self.translate("c.par", par)
        self.assert_conditions(
            case["fluid"], ("no_slip", "W"), ("expression_velocity", "v"), ("outflow", "O")
        )
        self.assert_conditions(case["scalars"][0], ("expression_dirichlet", "v"), ("neumann", "W"))
        self.assertEqual(
            case["scalars"][0]["initial_condition"], {"type": "field", "file_name": "A+b.f00001"}
        )
        time = {"start_time": 0.5, "timestep": 1e-3, "variable_timestep": True, "target_cfl": 4}
        self.assertEqual(case["time"], {**time, "max_timestep": 0.01, "end_time": 1})
        self.assertTrue(case["numerics"]["oifs"])
        self.assertNotIn("differ", self.gaps)
        case = self.translate("c.par", par.replace("inlet, outlet, wall", "wall, outlet, wall"))
        self.assertIn("the mesh's letters, which differ", self.gaps)
        self.assertIn(GAP, case["scalars"][0]["boundary_conditions"][0]["zone_indices"][0])

    def test_a_mesh_that_moves(self):
        self.write("m.re2", channel("mv", "W", "O", "W"))
        par = STEPS + "[VELOCITY]\nviscosity = 1\n[MESH]\n"
        case = self.translate("m.par", par + "motion = user")
        self.assertIn("mesh.motion.displacement", gaps_in(case))
        self.assertIn({"type": "moving_wall", "zone_indices": ["mv"]}, case["fluid"]["boundary_conditions"])
        self.write("m.re2", channel(1, 2, 3, 2))
        par = STEPS + "[FLUID VELOCITY]\nrho = 1\nviscosity = 1\n"
        par += "boundaryTypeMap = udfDirichlet+moving, wall, outlet\n"
        par += "[GEOM]\nsolver = pcg+block\nresidualTol = 1e-6\n"
        case = self.translate("m.par", par)
        self.assertNotIn("m.par", self.gaps)
        self.assertIn("integral in time", case["fluid"]["boundary_conditions"][0]["displacement"])
        case["fluid"]["boundary_conditions"][0]["displacement"] = [0, "t/400", 0]
        case["fluid"]["initial_condition"] = {"type": "uniform", "value": [0, 0, 0]}
        case |= {"gaps": [], "simulation_components": [{"type": "integrals", "fields": ["1"]}]}
        self.run_case(case, change={"time": {"end_time": 1, "timestep": 0.1}})
        self.assertAlmostEqual(list(self.table("integrals.csv").values())[-1][-1], 4 - 2 / 400)
        self.translate("m.par", par.replace("+moving", ""))
        self.assertIn("solver = pcg+block: the mesh follows the zones of type moving_wall", self.gaps)

    def test_what_whorl_lacks_is_a_gap_by_name(self):
        lines = [
            "dt = env::DT", "colour = red", "[NEKNEK]", "boundaryEXTOrder = 2",
            "[VELOCITY]", "viscosity = 1/100", "[TEMPERATURE]", "regularization = avm", "solver = user",
        ]  # fmt: skip
        self.translate("d.par", "\n".join(["[GENERAL]", *lines]))
        for number, line in enumerate(lines, 2):
            self.assertEqual(f"d.par, line {number}: {line}" in self.gaps, "=" in line, line)

    def test_faults_name_the_line_and_write_nothing(self):
        for old, new, message in [
            ("[MESH]", "[MESH", "a.par, line 13: expected [SECTION]"),
            ("rho = 2", "rho 2", "line 20: expected [SECTION] or key = value"),
            ("rho = 2", "rho = 2,5", "line 20: rho: expected a finite number"),
            ("rho = 2", "rho = 2\nRHO = 3", "line 21: RHO: expected only the value in line 20"),
            ("= simulationTime", "= seconds", "line 7: checkpointControl: expected one of"),
            ('Duct.re2"', "Duct.re2", "line 14: expected a closing quote"),
            ("[GENERAL]", "[GENERALS]", "a.par has no section [GENERAL]"),
        ]:
            self.write("a.par", NEKRS_25.replace(old, new))
            self.assertIn(message, self.whorl("import", "a.par", status=2).stderr)
        self.assertEqual(self.names("*.json"), [])
        self.write("a.par", NEKRS_25)
        self.write("a.json", "mine")
        self.assertIn("a.json exists", self.whorl("import", "a.par", status=2).stderr)
        self.whorl("import", "a.par", "--output=b.json")
        self.assertEqual((self.folder / "a.json").read_text(), "mine")

    @long_study
    def test_the_peers_own_files(self):
        for path in sorted(self.data("physics").glob("*/*.par")):
            self.whorl("import", path, f"--output={path.stem}.json")
            self.assertIn("must be filled first", self.whorl("check", f"{path.stem}.json", status=2).stderr)
        pipe = json.loads((self.folder / "turbPipePeriodic-v23.json").read_text())["case"]
        self.assertEqual((pipe["fluid"]["Re"], pipe["fluid"]["flow_rate_force"]["direction"]), (19000, 3))


STEPS = "[GENERAL]\npolynomialOrder = 3\nnumSteps = 40\ndt = 5\n"
SETUP = "void UDF_Setup() {\n  %s;\n}\n"
K_TAU = """[GENERAL]
polynomialOrder = 3
numSteps = 2
dt = 1e-3
regularization = gjp + scalingCoeff=0.5
scalars = k, tau, dye
[PROBLEMTYPE]
equation = navierStokes+variableViscosity
[FLUID VELOCITY]
boundaryTypeMap = udfDirichlet, zeroNeumann, zeroDirichlet
viscosity = 1/1000
[SCALAR]
boundaryTypeMap = udfDirichlet, zeroNeumann, udfDirichlet
[SCALAR TAU]
residualTol = 1e-8
[SCALAR DYE]
diffusionCoeff = 1e-3
regularization = gjp + hpfrt + scalingCoeff=2
"""


def gaps_in(value, key=""):
    if isinstance(value, dict):
        return [gap for name, member in value.items() for gap in gaps_in(member, f"{key}.{name}".lstrip("."))]
    if isinstance(value, list) and key != "gaps":
        return [gap for i, item in enumerate(value) for gap in gaps_in(item, f"{key}[{i}]")]
    return [key] if GAP in str(value) else []


class Physics(ImportTest):
    def run_filled(self, name, case, filling, *formulas, more=None):
        """The filling must be for just the gaps. Gives the means of the formulas at the end."""
        self.assertEqual(set(gaps_in(case)), set(filling))
        named = [{"name": f"f{n}", "value": value} for n, value in enumerate(formulas)]
        means = {"simulation_components": [{"type": "integrals", "mean": True, "formulas": named}]}
        self.run_case(name, "--fresh", change=filling | means | (more or {}))
        return [self.table("integrals.csv")[f"f{n}"][-1] for n in range(len(formulas))]

    def test_a_solid_has_its_own_properties_and_zones(self):
        """A flux of 1 enters the top of the solid, and leaves through the bottom of the fluid."""
        by_ids = stack([1, 1, 1, 1], [3, 1, None, 1, None, 1, 2, 1], solid=True)
        by_letters = stack("WWWW", ["t", "I", None, "I", None, "I", "f", "I"], solid=True)
        par = STEPS + (
            "scalars = dye, heat\n[FLUID VELOCITY]\nboundaryTypeMap = wall\nrho = 2\nviscosity = 1\n"
            "[SCALAR DYE]\nsolver = none\n"
            "[SCALAR HEAT]\nboundaryTypeMap = zeroNeumann, udfNeumann, udfDirichlet\n"
            "mesh = fluid + solid\ndiffusionCoeff = 2\ndiffusionCoeffSolid = -0.125\ntransportCoeff = 0.5\n"
        )
        self.write("a.udf", "")
        for mesh, cold, heated in (by_ids, 3, 2), (by_letters, "t", "f"):
            self.write("a.re2", mesh)
            case = self.translate("a.par", par, ranks=3 if mesh is by_letters else 1)
            heat = case["scalars"][1]
            self.assertEqual(
                (heat["cp"], heat["solids"]), (0.25, [{"regions": ["solid"], "lambda": 8, "cp": 0.5}])
            )
            self.assert_conditions(heat, ("neumann", heated), ("expression_dirichlet", cold))
            filling = {
                "fluid.initial_condition.value": [0, 0, 0],
                "scalars[0].initial_condition.value": 0,
                "scalars[1].initial_condition.value": 0,
                "scalars[1].boundary_conditions[0].flux": 1,
                "scalars[1].boundary_conditions[1].value": 0,
            }
            (error,) = self.run_filled("a.json", case, filling, "abs(heat - min((y + 1)/2, 1 + (y - 1)/8))")
            self.assertLess(error, 1e-5)
        self.write("a.udf", SETUP % "nrs->userProperties = &f; nrs->userSource = &g")
        solid = self.translate("a.par")["scalars"][1]["solids"][0]
        self.assertEqual((solid["lambda"], gaps_in(solid)), (8, ["cp", "source"]))
        old = (
            STEPS
            + "[VELOCITY]\nviscosity = 1\n[TEMPERATURE]\nconductivity = 3\n[SCALAR01]\ndiffusivity = 1\n"
        )
        self.assertEqual(["solids" in s for s in self.translate("a.par", old)["scalars"]], [True, False])

    def test_each_scalar_takes_its_block_of_the_mesh(self):
        """Between s = 0 at x = 0 and the flux 1 - s at x = 2, s is x/3."""
        self.write("b.re2", stack(["SYM", "O", "SYM", "W"], "IcIt", ["t", "I", "f", None]))
        self.write("b.usr", USR)
        par = (
            STEPS
            + "[PROBLEMTYPE]\nequation = incompNS\n"
            + "[VELOCITY]\nviscosity = 1\n[TEMPERATURE]\nconductivity = 1\n"
        )
        case = self.translate("b.par", par)
        self.assert_conditions(case["scalars"][0], ("robin", "O"), ("expression_dirichlet", "W"))
        keys = "[0].value", "[0].h", "[1].value"
        filling = {f"scalars[0].boundary_conditions{key}": v for key, v in zip(keys, (1, 1, 0), strict=True)}
        self.assertLess(self.run_filled("b.json", case, filling, "abs(temperature - x/3)")[0], 1e-5)

        more = "[SCALAR01]\ndiffusivity = 1\n[SCALAR02]\ndiffusivity = 1\n"
        _, split, absent = self.translate("b.par", par + more, ranks=2)["scalars"]
        self.assertEqual(
            [c["type"] for c in split["boundary_conditions"]], ["neumann", "expression_dirichlet"]
        )
        advice = split["boundary_conditions"][0]["zone_indices"][0]
        self.assertRegex(advice, r'mesh.zones .*"SYM".* code f .* from \(0, 1, 0\) to \(2, 1, 1\)')
        self.assertIn(GAP, absent["boundary_conditions"])

    def test_with_no_flow_the_first_block_is_the_temperatures(self):
        self.write("b.re2", channel("I", "f", "I", "t"))
        self.write("b.usr", USR)
        case = self.translate("b.par", STEPS + "userParam01 = 2\n[TEMPERATURE]\nconductivity = 4\n")
        self.assert_conditions(case["scalars"][0], ("neumann", "f"), ("expression_dirichlet", "t"))
        filling = {
            "scalars[0].boundary_conditions[0].flux": "userParam01",
            "scalars[0].boundary_conditions[1].value": 0,
        }
        self.assertLess(self.run_filled("b.json", case, filling, "abs(temperature - x/2)")[0], 1e-5)

    def test_a_gas_takes_its_properties_from_uservp(self):
        """Heated evenly in a closed box, it keeps its density, and T rises by q t/(rho cv)."""
        self.write("b.re2", stack("WWWW", "IIII"))
        self.write("b.usr", USR)
        par = (
            "[GENERAL]\npolynomialOrder = 3\nnumSteps = 20\ndt = 0.01\n[PROBLEMTYPE]\nequation = lowMachNS\n"
            "variableProperties = yes\ndp0dt = yes\n[VELOCITY]\ndensity = 3\nviscosity = -10\n[TEMPERATURE]\n"
        )
        case = self.translate("b.par", par)
        self.assertIn("line 11: viscosity = -10", case["fluid"]["mu"])
        filling = {"fluid.mu": "0.1*temperature", "scalars[0].lambda": 0.1, "scalars[0].cp": 3.5}
        filling |= {"fluid.low_mach.gas_constant": 1, "fluid.low_mach.p0": 1}
        heating = {
            "scalars[0].initial_condition": {"type": "uniform", "value": 1},
            "scalars[0].source_terms": [{"type": "constant", "values": [1]}],
        }
        self.assert_close(self.run_filled("b.json", case, filling, "p0", more=heating), [1.08], relative=1e-4)
        self.write("a.udf", SETUP % "lowMach::setup(alpha, o_beta, o_kappa)")
        self.assertIn("low_mach", self.translate("a.par", NEKRS_25)["fluid"])

    def test_k_and_tau_become_a_model(self):
        self.write("a.re2", channel(3, 2, 3, 1))
        for code, model in [
            ('RANSktau::setup(0, "ktauSST+DDES")', "ddes"),
            ('RANSktau::setup(0, "ktausst") /* "ktausst+iddes" */', "sst"),
            ('RANSktau::setup(0, a ? "ktausst" : "ktausst+iddes")', GAP),
            ("nrs->userProperties = &f; RANSktau::setup(0)", "k-tau"),
        ]:
            self.write("a.udf", SETUP % code)
            case = self.translate("a.par", K_TAU)
            self.assertTrue(case["fluid"]["rans"]["model"].startswith(model), code)
        fluid, (dye,) = case["fluid"], case["scalars"]
        self.assert_conditions(fluid["rans"]["tau"], ("expression_dirichlet", 1))
        self.assertEqual(fluid["rans"]["tau"]["solver"], {"absolute_tolerance": 1e-8})
        self.assertEqual(fluid["source_terms"], [{"type": "gradient_jump_penalty", "scaling_factor": 0.5}])
        self.assertEqual([term["type"] for term in dye["source_terms"]], ["gradient_jump_penalty", "hpfrt"])
        filling = {"gaps": None, "scalars[0].boundary_conditions[1].value": 0}
        profile = ["1 - y^2", 0, 0]
        for owner, value in (
            ("fluid", profile),
            ("fluid.rans.k", "1 - y^2"),
            ("fluid.rans.tau", "1 - y^2"),
            ("scalars[0]", 0),
        ):
            filling |= {
                f"{owner}.initial_condition.value": value,
                f"{owner}.boundary_conditions[0].value": value,
            }
        self.assert_close(self.run_filled("a.json", case, filling, "k"), [2 / 3], relative=0.01)

        numbered = STEPS + "[VELOCITY]\nviscosity = 1\n[SCALAR01]\ndiffusivity = 1\n[SCALAR02]\n[SCALAR03]\n"
        self.assertEqual([s["name"] for s in self.translate("a.par", numbered)["scalars"]], ["scalar01"])
        self.assertIn("takes scalar02 and scalar03 for k and tau", self.gaps)

    def test_a_varying_viscosity_and_plugins(self):
        par = NEKRS_25 + "[PROBLEMTYPE]\nequation = navierStokes + variableViscosity\n"
        self.write("a.udf", "")
        self.assertEqual(self.translate("a.par", par)["fluid"]["mu"], 0.1)
        self.write("a.udf", SETUP % "nrs->userProperties = &f; static planarCopy *copy")
        self.assertIn("a formula for the dynamic viscosity", self.translate("a.par")["fluid"]["mu"])
        self.assertRegex(self.gaps, "line 2: uses planarCopy; .* recycled")

    def test_the_explicit_filter_cyclic_sides_and_the_code_on(self):
        for name, content in ("b.re2", channel("W", "on", "W", "O")), ("SIZE", SIZE), ("b.usr", USR):
            self.write(name, content)
        par = NEK5000.replace("hpfrt", "explicit").replace("Weight = 8", "Weight = 0.05")
        case = self.translate("b.par", par + "[PROBLEMTYPE]\ncyclicBoundaries = yes\n")
        fluid = case["fluid"]
        self.assertEqual(
            fluid["source_terms"], [{"type": "explicit_filter", "filter_modes": 2, "filter_weight": 0.05}]
        )
        self.assert_conditions(fluid, ("no_slip", "W"), ("outflow", "O"), ("normal_outflow", "on"))
        self.assertTrue(fluid["cyclic"])
        self.whorl("check", "b.json", "--strict", "--set=fluid.cyclic=false")
        self.write("b.usr", USR + "      subroutine userbc\n      pa = 1\n      end\n")
        self.translate("b.par")
        self.assertIn("on takes the pressure pa", self.gaps)

    def test_nek5000s_conjugate_channel(self):
        """Its own test has 13.1208 for the largest temperature at this order."""
        for ending in "par", "re2":
            shutil.copy(self.data(f"physics/nek5000/conj_ht.{ending}"), self.folder)
        self.write("SIZE", "      parameter (lx1=4)\n")
        case = self.translate("conj_ht.par")
        inflow = ["4*y*(1 - y)", 0, 0]
        filling = {"gaps": None, "fluid.rho": 1, "fluid.mu": 0.5}
        filling |= {"fluid.initial_condition.value": inflow, "fluid.boundary_conditions[1].value": inflow}
        own = {"initial_condition.value": 0, "boundary_conditions[0].value": 0, "lambda": 0.5, "cp": 1}
        own |= {"solids[0].lambda": 0.05, "solids[0].cp": 1, "solids[0].source": 1}
        filling |= {f"scalars[{i}].{key}": value for i in range(2) for key, value in own.items()}
        self.assertEqual(set(gaps_in(case)), set(filling))
        corner = probes(
            {"type": "points", "coordinates": [8, 1.5, 0]},
            fields=["temperature", "scalar01"],
            output_file="p.csv",
        )
        self.run_case("conj_ht.json", change=filling | {"simulation_components": [corner]})
        last = (self.folder / "p.csv").read_text().splitlines()[-1]
        self.assert_close([float(value) for value in last.split(",")], [50, 13.1208, 13.1208], absolute=1e-4)


UNIFORM = {"type": "uniform", "value": [1, 0, 0]}
SOLVER = {"type": "cg", "preconditioner": "jacobi", "absolute_tolerance": 1e-12}
OLD = {
    "mesh_file": "cube.nmsh",
    "end_time": 0.03,
    "timestep": 0.01,
    "numerics": {"time_order": 3, "polynomial_order": 3, "dealias": True},
    "fluid": {
        "scheme": "pnpn",
        "Re": 10,
        "initial_condition": UNIFORM,
        "inflow_condition": UNIFORM,
        "gradient_jump_penalty": {"enabled": True, "scaling_factor": 0.5},
        "boundary_types": ["v", "o", "sym", "", "w"],
        "velocity_solver": SOLVER,
        "pressure_solver": SOLVER,
    },
    "scalar": {
        "Pe": 5,
        "boundary_types": ["d=0.3", "n=0"],
        "initial_condition": {"type": "uniform", "value": 0.3},
    },
    "statistics": {"sampling_interval": 2, "output_control": "tsteps", "output_value": 3},
    "simulation_components": [{"type": "vorticity"}],
}


class Neko(ImportTest):
    def test_an_old_case_runs(self):
        self.write("cube.nmsh", cube((7, 1), (7, 2), *[(7, 3)] * 4))
        case = self.translate("old.case", json.dumps({"case": OLD}), ranks=2)
        self.assertIn("whorl import", self.whorl("check", "old.case", status=2).stderr)
        self.assert_conditions(case["fluid"], ("velocity_value", 1), ("outflow", 2), ("symmetry", 3))
        self.assert_conditions(case["scalar"], ("dirichlet", 1), ("neumann", 2))
        self.assertEqual(case["scalar"]["boundary_conditions"][0]["value"], 0.3)
        self.assertEqual(
            case["fluid"]["source_terms"], [{"type": "gradient_jump_penalty", "scaling_factor": 0.5}]
        )
        self.assertIn("the mesh has no label 5", self.notes)
        self.run_case("old.json", "--strict")
        self.assert_close(self.table()["energy"], [0.5] * 3, relative=1e-10)
        self.assertTrue(self.names("fluid_stats*.f*"))
        self.assertIn("needs no translation", self.whorl("import", "old.json", "--output=b", status=2).stderr)

    def test_types_in_the_mesh_and_user_code(self):
        self.write("cube.nmsh", cube((2, 0), (3, 0), *[(1, 0)] * 4))
        self.write(
            "old.f90",
            "module user\ncontains\nsubroutine stretch(msh)\n  real :: a\n  a = 2\nend subroutine\n",
        )
        lift = {"type": "boussinesq", "g": [0, 9.81, 0], "reference_value": 1}
        fluid = {
            "Re": 1,
            "inflow_condition": {"type": "user"},
            "source_terms": [lift, {"type": "user_vector"}],
        }
        case = self.translate("old.case", json.dumps({"case": {**OLD, "fluid": fluid, "scalar": None}}))
        self.assert_conditions(
            case["fluid"], ("no_slip", "W"), ("expression_velocity", "v"), ("outflow", "O")
        )
        self.assertEqual(case["fluid"]["source_terms"][0]["g"], [0, -9.81, 0])
        self.assertIn("old.f90 has code in stretch", self.gaps)
        self.assertIn("3 gaps", self.whorl("check", "old.json", status=2).stderr)

    def test_a_case_of_release_0_7(self):
        """Its own mesh held the types, as this one does."""
        shutil.copy(self.data("neko/legacy/hemi_0.7.case"), self.folder / "hemi.case")
        self.write("hemi.nmsh", cube((2, 0), (3, 0), *[(1, 0)] * 4))
        inflow = self.translate("hemi.case")["fluid"]["boundary_conditions"][1]
        self.assertEqual((inflow["type"], inflow["delta"]), ("blasius_profile", 0.6))
        self.whorl("check", "hemi.json", "--strict")


if __name__ == "__main__":
    main()
