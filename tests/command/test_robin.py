"""A scalar that passes to its surroundings."""

import math

from support import main
from test_defaults import WALLS, Exact, box, start


def slab(h, value, initial, **scalar):
    robin = {"type": "robin", "zone_indices": ["ymax"], "h": h, "value": value}
    return {
        "mesh": box([0, 1], [0, 1], [0, 1], [2, 2, 1], "xz"),
        "numerics": {"polynomial_order": 7},
        "time": {"end_time": 0.1, "timestep": 0.01},
        "fluid": {"mu": 1, "rho": 2, "freeze": True, "boundary_conditions": [WALLS]},
        "scalar": {
            "lambda": 3,
            "cp": 5,
            "initial_condition": start(initial),
            "boundary_conditions": [robin],
            **scalar,
        },
    }


class Robin(Exact):
    def test_a_slab_cools_at_its_lowest_rate(self):
        """k tan k is the Biot number."""
        for k, ranks in ((0.3, 1), (1.2, 3), (1.5707, 2)):
            exact = f"300+cos({k}*y)*exp(-0.3*{k * k}*t)"
            case = {**slab(3 * k * math.tan(k), 300, exact), "time": {"end_time": 2}}
            self.assertLess(max(self.mean(case, f"abs(s-({exact}))", ranks=ranks)), 1e-5)

    def test_any_coefficient_is_stable_and_may_vary(self):
        exact = "y^2+0.6*t"
        for h in ("1e-3", "1e9", "2+sin(2*pi*x)+10*t"):
            case = slab(h, f"1+0.6*t+6/({h})", exact)
            self.assertLess(max(self.mean(case, f"abs(s-({exact}))", ranks=2)), 1e-7)

    def test_the_heat_flux_is_the_applied_one(self):
        case = slab(4, "2.5+0.6*t", "y^2")
        case["simulation_components"] = [{"type": "heat_flux", "zone_id": "ymax"}]
        self.run_case(case, "--strict", ranks=2)
        self.assert_close(self.table("heat_flux_ymax.csv")["flux"][-10:], [6] * 10, absolute=1e-7)

    def test_a_huge_coefficient_fixes_the_value_and_keeps_the_flux(self):
        for h in (1e6, 1e10, 1e15, 1e40):
            case = slab(h, f"301+0.6*t+6/{h}", "300+y^2")
            self.assertLess(max(self.mean(case, "abs(s-300-y^2-0.6*t)")), 1e-7)
            case["simulation_components"] = [{"type": "heat_flux", "zone_id": "ymax"}]
            self.run_case(case, "--fresh")
            self.assert_close(self.table("heat_flux_ymax.csv")["flux"][-10:], [6] * 10, absolute=1e-5)

    def test_a_negative_coefficient_is_refused(self):
        for h in (-1, "100*sin(2*pi*x)", "1-50*t"):
            result = self.run_case(slab(h, 0, 0), "--fresh", status=2, ranks=2)
            self.assertIn("case.scalar.boundary_conditions[0].h: must not be negative", result.stderr)


if __name__ == "__main__":
    main()
