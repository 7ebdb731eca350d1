"""What a run chooses by itself for speed, and says so."""

from support import main
from test_defaults import Exact, box, start


def long_box(viscosity):
    """A shear wave that is carried along, on a box whose transforms are dear."""
    return {
        "mesh": box([0, 80], [0, 1], [0, 1], [120, 1, 1], "xyz"),
        "numerics": {"polynomial_order": 7},
        "time": {"end_time": 0.02, "timestep": 0.001},
        "fluid": {"mu": viscosity, "initial_condition": start([1, "sin(pi*x/2)", 0])},
    }


class Choices(Exact):
    def test_a_large_box_iterates_while_that_is_cheaper(self):
        for viscosity, last in (1e-4, "conjugate gradients"), (3, "direct"):
            case = long_box(viscosity)
            error = f"abs(v-sin(pi*(x-t)/2)*exp(-{viscosity}*pi^2/4*t))"
            self.assertLess(max(self.mean(case, error)), 1e-4)
            log = self.run_case(case, "--fresh").stderr
            chosen = [line.split(": ")[1] for line in log.splitlines() if line.startswith("velocity solver")]
            self.assertEqual((chosen[0], chosen[-1]), ("conjugate gradients", last))

    def test_a_resumed_run_keeps_the_choice(self):
        for viscosity in 1e-4, 3:
            case = long_box(viscosity)
            self.run_case(case, "--fresh")
            straight = self.table("history.csv")
            self.run_case(case, "--fresh", "--steps", "9")
            self.run_case(case)
            for column in "energy", "velocity_iterations":
                self.assertEqual(self.table("history.csv")[column], straight[column])


if __name__ == "__main__":
    main()
