"""Ranks that do not see the same output folder, as on disks of the nodes' own."""

import subprocess

from support import DUCT, WHORL, CommandTest, command_line, main


class UnsharedFolder(CommandTest):
    def test_the_first_file_that_ranks_write_together_ends_the_run(self):
        case = self.folder / self.case_file(DUCT)
        launcher = command_line(ranks=2)[0]
        for file, more in (("field0", []), ("checkpoint", ["--set=fluid.output_control=never"])):
            run = [WHORL, "run", case, "--steps=1", "--output=out", *more]
            ranks = []
            for node in ("first", "second"):
                folder = self.folder / file / node
                folder.mkdir(parents=True)
                ranks += [":", "-n", "1", "-wdir", folder, *run, "--device=cpu"]
            result = subprocess.run([launcher, *ranks[1:]], capture_output=True, text=True, timeout=120)
            self.assertEqual(result.returncode, 1, result.stderr)
            self.assertIn(f"cannot write out/{file}", result.stderr)


if __name__ == "__main__":
    main()
