"""Runs and checks cases from Python."""

import contextlib
import signal
import unittest
from pathlib import Path

import numpy as np
import whorl
from numpy.testing import assert_allclose, assert_array_equal
from support import DEVICE, FolderTest, main, optional, world

IS_LAST = world().rank == world().size - 1
USER_SOURCE = {"fluid.source_terms": [{"type": "user"}]}


def force(request):
    return 8 * (request.field == "u")


class Simulation(FolderTest):
    def setUp(self):
        super().setUp()
        self.context = self.enter(whorl.Context(device=DEVICE))

    def start(self, **options):
        return self.enter(whorl.Simulation("case.json", context=self.context, **options))

    def logs(self, level):
        return self.assertLogs("whorl", level) if world().rank == 0 else contextlib.nullcontext()

    def test_steps_runs_and_resumes(self):
        with self.start() as simulation:
            first = simulation.step()
            self.assertEqual(simulation.run(steps=3).step, 4)
            self.assertEqual((first.step, first.time, first.end_time, first.finished), (1, 0.01, 0.1, False))
        with self.logs("INFO"):
            simulation = self.start()
        self.assertEqual(simulation.progress.step, 4)
        last = simulation.run()
        self.assertEqual((last.step, last.time), (10, 0.1))
        self.assertIs(last.finished, True)
        self.assertAlmostEqual(last.energy, 4 / 15, delta=1e-8)
        self.assertEqual(simulation.run(), last)
        with self.assertRaisesRegex(whorl.ArgumentError, "has finished"):
            simulation.step()

    def test_settings_and_options(self):
        settings = {
            "time.end_time": np.float32(0.5),
            "mesh.box.elements": np.array([1, 2, 1]),
            "fluid.source_terms": None,
        }
        simulation = self.start(settings={**settings, "output_checkpoints": False}, output=Path("there"))
        self.assertEqual(simulation.progress.end_time, 0.5)
        self.assertLess(simulation.run(2).energy, 0.9 * 4 / 15)
        self.assertEqual(list(Path("there").glob("*.h5")), [])
        world().barrier()
        simulation.checkpoint()
        simulation.close()
        self.assertEqual(whorl.read_checkpoint("there").x.shape, (2, 6, 6, 6))
        with self.assertRaises(whorl.InputError):
            self.start(output="there")
        self.assertEqual(self.start(output="there", fresh=True).progress.step, 0)
        with (
            self.assertRaisesRegex(whorl.InputError, "warning"),
            self.logs("WARNING"),
        ):
            self.start(settings={"fluid.muu": 1}, strict=True)

    def test_a_checkpoint_holds_what_was_written_after_the_last(self):
        simulation = self.start(output="there")
        simulation.run(1)
        simulation.write("w", np.full_like(simulation.read("w"), 7))
        simulation.checkpoint()
        simulation.close()
        self.assertEqual(whorl.read_checkpoint("there").fields["w"].max(), 7)

    def test_the_time_limit_stops_a_run(self):
        last = self.start(settings={"job_timelimit": "00:00:01", "time.end_time": 1e6}).run()
        self.assertEqual((last.out_of_time, last.finished), (True, False))

    def test_fields_come_with_their_points(self):
        simulation = self.start()
        x, y, _, weights = simulation.points()
        assert_allclose(simulation.read("u"), 4 * y * (1 - y), atol=1e-13)
        self.assertAlmostEqual(world().allreduce(weights @ simulation.read("u")), 4 / 3, delta=1e-12)
        simulation.write("w", y * (1 - y))
        out = np.empty_like(x)
        self.assertIs(simulation.read("w", out=out), out)
        assert_allclose(out, y * (1 - y), atol=1e-15)
        for words, field, values in [("no field named", "q", y), ("shape", "u", y[1:] if IS_LAST else y)]:
            with self.assertRaisesRegex(whorl.ArgumentError, words):
                simulation.write(field, values)
        with self.assertRaisesRegex(whorl.ArgumentError, "not float32"):
            simulation.read("u", out=out.astype(np.float32))

    @unittest.skipIf(DEVICE != "cuda", "it needs a GPU")
    def test_fields_on_the_gpu(self):
        cupy, simulation = optional("cupy"), self.start()
        u = simulation.read("u", out=cupy.empty(simulation.points()[0].size))
        with cupy.cuda.Stream(non_blocking=True):
            simulation.write("w", 2 * u)
        assert_array_equal(simulation.read("w"), 2 * simulation.read("u"))

    def test_callbacks_give_an_exact_solution(self):
        """u = y (1 + t), between a wall at rest and a moving one."""
        zones = set()

        def velocity(request):
            zones.add((request.zone_name, request.zone_label))
            return request.y * (1 + request.time) if request.field == "u" else 0

        settings = {
            **USER_SOURCE,
            "fluid.initial_condition": {"type": "user"},
            "fluid.boundary_conditions": [{"type": "user_velocity", "zone_indices": ["ymin", "ymax"]}],
        }
        simulation = self.start(
            settings=settings, start=velocity, boundary=velocity, source=lambda r: r.y * (r.field == "u")
        )
        simulation.run()
        assert_allclose(simulation.read("u"), 1.1 * simulation.points()[1], atol=1e-7)
        self.assertEqual(set().union(*world().allgather(zones)), {(None, None), ("ymin", 3), ("ymax", 4)})

    def test_an_exception_in_a_callback_comes_back(self):
        def source(request):
            return {}["missing"] if IS_LAST and request.time > 0.025 else force(request)

        with (
            self.assertRaises(KeyError if IS_LAST else whorl.ArgumentError),
            self.start(settings=USER_SOURCE, source=source) as simulation,
        ):
            simulation.run()
        with self.assertRaisesRegex(whorl.ArgumentError, "Simulation is closed"):
            simulation.step()
        with self.assertRaises(ZeroDivisionError):
            self.start(
                settings={"fluid.initial_condition": {"type": "user"}}, fresh=True, start=lambda _: 1 / 0
            )

    def test_callbacks_that_break_the_rules(self):
        faults = [
            ("must return a real number", lambda _: None),
            ("of the shape", lambda request: request.x[1:]),
            ("cannot use the context", lambda _: simulation.read("u")),
            ("cannot use the context", lambda _: self.context.close()),
        ]
        for words, source in faults:
            simulation = self.start(settings=USER_SOURCE, source=source)
            with simulation, self.assertRaisesRegex(whorl.ArgumentError, words):
                simulation.step()

    def test_ctrl_c_on_one_rank_leaves_a_checkpoint(self):
        def source(request):
            if IS_LAST and request.field == "u" and abs(request.time - 0.03) < 1e-9:
                signal.raise_signal(signal.SIGINT)
            return force(request)

        self.addCleanup(
            signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        simulation = self.start(settings={**USER_SOURCE, "output_checkpoints": False}, source=source)
        with self.assertRaises(KeyboardInterrupt):
            simulation.run()
        self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)
        self.assertEqual((simulation.progress.step, whorl.read_checkpoint("out").step), (3, 3))
        self.assertAlmostEqual(simulation.run().energy, 4 / 15, delta=1e-8)

    def test_errors_have_the_librarys_message(self):
        with self.assertRaisesRegex(whorl.InputError, "absent.json"):
            whorl.Simulation("absent.json")
        with self.assertRaisesRegex(whorl.InputError, "end_time"):
            self.start(settings={"time.end_time": "soon"})
        with self.assertRaisesRegex(whorl.ArgumentError, "null character"):
            self.start(output="out\0side")
        with self.assertRaisesRegex(whorl.OutputError, "case.json/out"):
            self.start(output="case.json/out")
        with self.assertRaisesRegex(whorl.DivergedError, "step 1"):
            self.start(settings=USER_SOURCE, source=lambda request: 1e200 * request.y).run()

    def test_check(self):
        report = whorl.check("case.json", settings={"mesh.box.x": [0, 3]})
        self.assertEqual((report["elements"], report["order"], report["ranks"]), (4, 5, world().size))
        self.assertAlmostEqual(report["volume"], 3, delta=1e-12)
        self.assertEqual(whorl.check("case.json", context=self.context, order=3)["nodes"], 6 * 7 * 3)
        with self.assertRaisesRegex(whorl.InputError, "ymax"):
            whorl.check(
                "case.json",
                settings={"fluid.boundary_conditions": [{"type": "no_slip", "zone_indices": [3]}]},
            )
        self.assertFalse(Path("out").exists())


if __name__ == "__main__":
    main()
