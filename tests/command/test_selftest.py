"""The lines, the status and the usage of `whorl selftest`."""

import re

from support import DEVICE, CommandTest, long_study, main


class Selftest(CommandTest):
    def outcomes(self, ranks):
        text = self.whorl("selftest", "--device", DEVICE, ranks=ranks).stdout
        rows = re.findall(r"^(ok|skipped|FAILED) +(.+?) +[\d.]+ s  (.+)$", text, re.MULTILINE)
        skipped = {name: note for outcome, name, note in rows if outcome != "ok"}
        self.assertIn(f"\n{len(rows) - len(skipped)} passed, {len(skipped)} skipped and 0 failed", text)
        for name, note in skipped.items():
            self.assertRegex(note, f"^cannot use the {name}: ." if "transport" in name else "libcublas")
        return text, {name: note for outcome, name, note in rows if outcome == "ok"}

    def test_one_rank_passes_and_says_what_it_cannot_check(self):
        text, passed = self.outcomes(1)
        for name in ("affine elements", "trilinear elements", "curved elements", "multigrid", "points"):
            self.assertIn("orders 2 to 15", passed[name])
        self.assertIn("census", passed)
        self.assertEqual("GPU against CPU" in passed, DEVICE == "cuda")
        self.assertIn("nothing went between ranks", passed["transport mpi"])
        self.assertIn("mpirun -n 2 whorl selftest", text)

    @long_study
    def test_two_ranks_exchange(self):
        text, passed = self.outcomes(2)
        self.assertIn("among 2 ranks", passed["transport mpi"])
        self.assertNotIn("mpirun", text)

    def test_bad_usage_has_status_2(self):
        for arguments in (["all"], ["--device", "abacus"], ["--fast"]):
            result = self.whorl("selftest", *arguments, status=2)
            self.assertIn(arguments[-1], result.stderr)
            self.assertEqual(result.stdout, "")


if __name__ == "__main__":
    main()
