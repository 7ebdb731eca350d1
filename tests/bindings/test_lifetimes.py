"""Objects that are closed, collected or left behind. Each test is a program of its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

from support import DEVICE, FolderTest, main

START = f"""
import copy, gc, sys, threading
import numpy as np, whorl
from mpi4py import MPI

def refused(words, function, *arguments):
    try:
        function(*arguments)
    except (whorl.ArgumentError, TypeError) as error:
        assert words in str(error), error
    else:
        raise AssertionError(words)

context = whorl.Context(device="{DEVICE}")
plan = whorl.GatherScatter(context, [1, 1])
simulation = whorl.Simulation("case.json", context=context)
values = np.ones(2)
"""


class Lifetimes(FolderTest):
    parallel = False

    def python(self, program, ranks=1, start=START, options=()):
        Path("program.py").write_text(start + textwrap.dedent(program))
        launcher = [os.environ.get("MPIEXEC", "mpiexec"), "-n", str(ranks)] if ranks > 1 else []
        line = [*launcher, sys.executable, "-B", *options, "program.py"]
        return subprocess.run(line, capture_output=True, text=True, timeout=300)

    def passes(self, program, **options):
        result = self.python(program, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotRegex(result.stderr, "Exception|never freed")

    def test_use_after_close(self):
        self.passes("""
            refused("cannot be copied", copy.copy, plan)
            context.close()
            refused("GatherScatter is closed", plan.apply, values)
            refused("Simulation is closed", simulation.step)
            refused("Context is closed", whorl.GatherScatter, context, [1])
            plan.close(), simulation.close(), context.close()
        """)

    def test_collection_in_any_order(self):
        self.passes("""
            del context
            gc.collect()
            plan.apply(values)
            plan.context.cycle = [plan, simulation]
            del plan, simulation
            gc.collect()

            def collect(request):
                gc.collect()
                return 0

            gc.disable()  # the first simulation has gone, and with it the lock on its folder
            settings = {"fluid.source_terms": [{"type": "user"}]}
            simulation = whorl.Simulation("case.json", settings=settings, fresh=True, source=collect)
            garbage = [whorl.GatherScatter(simulation.context, [1])]
            garbage.append(garbage)
            del garbage, collect
            assert simulation.step().step == 1
        """)

    def test_objects_that_outlive_mpi(self):
        self.passes("""
            MPI.Finalize()
            refused("finalized", plan.apply, values)
            refused("finalized", whorl.Context)
            simulation.close()
            del plan
        """)

    def test_threads_take_turns(self):
        self.passes("""
            def work():
                for _ in range(200):
                    mine = np.ones(2)
                    plan.apply(mine)
                    sums.append(mine[0])

            sums, threads = [], [threading.Thread(target=work) for _ in range(3)]
            [thread.start() for thread in threads]
            assert simulation.run().finished
            [thread.join() for thread in threads]
            assert sums == 600 * [2]
        """)

    def test_ranks_that_drop_objects_at_different_times(self):
        program = """
            simulation.run(2)
            if MPI.COMM_WORLD.rank == 0:
                del plan, simulation, context
                gc.collect()
            MPI.COMM_WORLD.barrier()
        """
        self.passes(program, ranks=2)
        self.assertIn("Stopped", Path("out/report.html").read_text())

    def test_an_exception_on_one_rank_is_shown_and_ends_the_job(self):
        program = """
            with context, simulation:
                assert MPI.COMM_WORLD.rank == 0, "only here"
                simulation.run()
        """
        result = self.python(program, ranks=2, options=["-m", "mpi4py"])
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("AssertionError: only here", result.stderr)

    def test_importing_starts_no_mpi(self):
        self.passes("import sys, whorl; assert not {'mpi4py.MPI', 'matplotlib'} & set(sys.modules)", start="")


if __name__ == "__main__":
    main()
