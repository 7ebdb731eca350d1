"""With its defaults Whorl gives exact flows, whatever their units, place, direction, mesh, solvers and ranks.

WHORL_TEST_SEEDS, as FIRST:END, draws other flows."""

import os

from exact_flows import FLOWS, Draw
from support import SANITIZED, CommandTest, main

SEEDS = range(
    *map(int, os.environ.get("WHORL_TEST_SEEDS", f"0:{(1 if SANITIZED else 2) * len(FLOWS)}").split(":"))
)


class Invariance(CommandTest):
    def test_exact_flows(self):
        for seed in SEEDS:
            draw = Draw(seed)
            with self.subTest(draw.name):
                self.run_case(draw.case, "--strict", "--fresh", ranks=draw.ranks)
                table = self.table("integrals.csv")
                self.assertLess(max(table[name][-1] for name in table if "error" in name), 1e-3)


if __name__ == "__main__":
    main()
