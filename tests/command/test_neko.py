"""Neko's own cases, unchanged, against its results. They lie under WHORL_TEST_DATA."""

from results_support import read_fields, read_probes
from support import CommandTest, long_study, main


class NekoCases(CommandTest):
    @long_study
    def test_hemisphere(self):
        self.run_case(self.data("neko/hemi/hemi.case"), "--steps=3", "--strict")
        history = self.table()
        self.assertEqual(history["step"], [1, 2, 3])
        # The start is a layer sin(pi z / 1.2) below z = 0.6 in a unit stream that is 3.25 high.
        self.assert_close(history["energy"], [(1 - 0.3 / 3.25) / 2] * 3, relative=0.01)
        codes = {code for element in self.fields("bdry0.f00000").elem for code in element.pres.ravel()}
        self.assertEqual(codes, {0, 1, 3, 4, 11})

    def test_cylinder_has_nekos_cfl_numbers(self):
        self.run_case(self.data("neko/test_cylinder/cylinder_part1.case"), ranks=2)
        history, neko = self.table(), self.table(self.data("neko/test_cylinder/reflog1_cpu_dp.csv"))
        self.assertEqual(round(history["cfl"][0], 4), 0.4282)
        self.assert_close(history["cfl"], neko["CFL"][:10], relative=0.01)
        self.assertEqual(self.names("field0.f*"), ["field0.f00000", "field0.f00001", "field0.f00002"])

    @long_study
    def test_cylinder_has_nekos_drag_and_probes(self):
        self.run_case(self.data("neko/test_cylinder/cylinder_order3.case"))
        ours, neko = (
            self.table("force_torque_7.csv"),
            self.table(self.data("neko/test_cylinder/order3/drag.csv")),
        )
        self.assertEqual(ours["step"][:9], neko["step"])
        for column, theirs in [
            ("force_x", "total"),
            ("pressure_force_x", "pressure"),
            ("viscous_force_x", "viscous"),
        ]:
            with self.subTest(column):
                self.assert_close(ours[column][1:9], neko[theirs][1:], relative=1e-3)
        ours, neko = (
            read_probes(self.folder / "probes.csv"),
            read_probes(self.data("neko/test_cylinder/order3/probes.csv")),
        )
        self.assertEqual((ours[0], ours[1].tolist()), (neko[0], neko[1].tolist()))
        self.assert_close(ours[2][:9], neko[2], absolute=1e-12)
        self.assert_close(ours[3][:9].ravel(), neko[3].ravel(), absolute=1e-3)

    @long_study
    def test_cylinders_with_their_components(self):
        self.run_case(self.data("neko/2d_cylinder/2d_cylinder.case"), "--steps=2", "--output=flat")
        self.run_case(self.data("neko/cylinder/cylinder.case"), "--steps=1")
        self.assertEqual(len(read_fields(self.folder / "field0.f00000")[1]), 7 + 4)  # lambda2 and the curl


if __name__ == "__main__":
    main()
