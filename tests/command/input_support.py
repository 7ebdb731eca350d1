"""A tiny case, tiny meshes in each format, and a test of refusals."""

import struct

from support import DUCT, CommandTest
from test_check import CORNERS

TINY = {**DUCT, "numerics": {"polynomial_order": 3}, "time": {"end_time": 0.02, "timestep": 0.01}}
ORIGIN = {"type": "points", "coordinates": [0, 0, 0]}


def nmsh(corners=CORNERS, count=1):
    """One element, whose faces have no label."""
    vertices = b"".join(struct.pack("<i3d", n + 1, *corner) for n, corner in enumerate(corners))
    return struct.pack("<3i", count, 3, 1) + vertices + struct.pack("<2i", 0, 0)


def re2(corners=CORNERS, count=1):
    """The same."""
    header = f"#v002{count:9}  3{count:9}".ljust(80).encode() + struct.pack("<f", 6.54321)
    return header + struct.pack("<27d", 0, *(corner[d] for d in range(3) for corner in corners), 0, 0)


def probes(*points, **keys):
    return {"type": "probes", "fields": ["u"], "points": list(points), **keys}


class InputTest(CommandTest):
    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def refuses(self, message, change=None, *arguments, case=TINY, **options):
        """`whorl run` ends with status 2 and one error, which holds the message."""
        with self.subTest(message):
            text = self.run_case(case, *arguments, change=change, status=2, **options).stderr
            errors = [line for line in text.splitlines() if line.startswith("whorl: error: ")]
            self.assertEqual(len(errors), 1, text)
            self.assertIn(message, errors[0])
