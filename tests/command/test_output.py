"""Field files, as pymech reads them."""

import math

from support import DUCT, CommandTest, main


class Fields(CommandTest):
    def test_by_default_the_start_and_the_end(self):
        self.run_case(DUCT)
        self.assertEqual(self.names("field*"), ["field0.f00000", "field0.f00001", "field0.nek5000"])
        index = (self.folder / "field0.nek5000").read_text()
        self.assertEqual(index, "filetemplate: field%01d.f%05d\nfirsttimestep: 0\nnumtimesteps: 2\n")
        first, last = self.fields("field0.f00000"), self.fields("field0.f00001")
        self.assertEqual((first.time, first.istep, first.wdsz, tuple(first.var[:3])), (0, 0, 4, (3, 3, 1)))
        self.assertEqual((last.time, last.istep, tuple(last.var[:3])), (0.1, 10, (0, 3, 1)))

    def test_schedules(self):
        for arguments, control, value, at_end, steps in [
            ([], "tsteps", 4, True, [0, 4, 8, 10]),
            ([], "tsteps", 4, False, [0, 4, 8]),
            ([], "simulationtime", 0.05, True, [0, 5, 10]),
            ([], "nsamples", 3, False, [0, 4, 7, 10]),
            ([], "never", None, True, [10]),
            (["--steps=6"], "tsteps", 4, True, [0, 4]),
        ]:
            change = {"fluid.output_control": control, "fluid.output_value": value, "output_at_end": at_end}
            self.run_case(DUCT, "--fresh", *arguments, change={**change, "fluid.output_filename": "duct"})
            self.assertEqual([self.fields(name).istep for name in self.names("duct0.f*")], steps)

    def test_values_lie_at_their_places_on_any_number_of_ranks(self):
        change = {
            "mesh.box.elements": [2, 2, 1],
            "fluid.initial_condition": {"type": "expression", "value": ["x + 2*y", "y*z", "z - x"]},
            "fluid.boundary_conditions": [{"type": "outflow", "zone_indices": [1, 2, 3, 4, 5, 6]}],
        }
        for ranks, precision, error in [(1, "single", 1e-6), (3, "double", 1e-14), (5, "single", 1e-6)]:
            change["output_precision"] = precision
            self.run_case(DUCT, "--steps=0", "--fresh", change=change, ranks=ranks)
            fields = self.fields("field0.f00000")
            self.assertEqual(list(fields.elmap), [1, 2, 3, 4])
            for element, corner in zip(fields.elem, [(0, 0), (1.5, 0), (0, 0.5), (1.5, 0.5)], strict=True):
                x, y, z = element.pos
                self.assert_close([x[0, 0, 0], y[0, 0, 0], x[0, 0, -1] - 1.5], [*corner, corner[0]], error)
                self.assertLess(abs(element.vel - [x + 2 * y, y * z, z - x]).max(), error)

    def test_kovasznay_flow_stays_exact(self):
        self.whorl("example", "kovasznay")
        change = {"time.end_time": 0.01, "fluid.output_mesh_in_all_files": True}
        self.run_case("kovasznay.json", change=change, ranks=2)
        decay = 20 - math.sqrt(400 + 4 * math.pi**2)
        offsets = []
        for element in self.fields("kovasznay/field0.f00001").elem:
            x, y, u, p = (a.ravel() for a in (element.pos[0], element.pos[1], element.vel[0], element.pres))
            exact = [1 - math.exp(decay * a) * math.cos(2 * math.pi * b) for a, b in zip(x, y, strict=True)]
            self.assert_close(u, exact, absolute=1e-6)
            offsets += [value + math.exp(2 * decay * a) / 2 for value, a in zip(p, x, strict=True)]
        self.assertLess(max(offsets) - min(offsets), 1e-4)

    def test_the_boundary_file_shows_the_conditions(self):
        conditions = [
            {"type": "velocity_value", "zone_indices": ["xmin"], "value": [1, 0, 0]},
            {"type": "outflow+dong", "zone_indices": ["xmax"]},
            {"type": "no_slip", "zone_indices": ["ymin"]},
            {"type": "symmetry", "zone_indices": ["ymax"]},
        ]
        change = {
            "output_boundary": True,
            "mesh.box.periodic": [False, False, True],
            "mesh.box.elements": [2, 1, 2],
        }
        self.run_case(DUCT, "--steps=0", change={**change, "fluid.boundary_conditions": conditions}, ranks=3)
        for element in self.fields("bdry0.f00000").elem:
            for x, y, z, code in zip(*element.pos.reshape(3, -1), element.pres.ravel(), strict=True):
                rules = [(y == 0, 1), (x == 0, 2), (y == 1, 4), (x == 3, 3), (z in (0, 1), 6), (True, 0)]
                self.assertEqual(code, next(value for holds, value in rules if holds), (x, y, z))


if __name__ == "__main__":
    main()
