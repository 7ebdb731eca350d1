"""The pictures of the slice component, judged by what a reader takes from them."""

import struct
import zlib

from support import CommandTest, main

INK, SOLID = (0x22, 0x26, 0x2B), (0x7D, 0x83, 0x8C)

# A field that the elements hold exactly. The run ends where it starts.
RAMP = {
    "mesh": {"box": {"x": [0, 2], "y": [0, 1], "z": [0, 1], "elements": [2, 1, 2]}},
    "time": {"end_time": 0},
    "numerics": {"polynomial_order": 5},
    "fluid": {
        "Re": 1,
        "initial_condition": {"type": "expression", "value": ["x + 2*y + 4*z^2", "x - 1", 0]},
        "boundary_conditions": [{"type": "outflow", "zone_indices": [1, 2, 3, 4, 5, 6]}],
    },
}


def unfilter(kind, line, above):
    for i in range(len(line)):
        left, up, corner = (line[i - 3], above[i], above[i - 3]) if i >= 3 else (0, above[i], 0)
        paeth = kind == 4 and min((left, up, corner), key=lambda v: abs(left + up - corner - v))
        line[i] = (line[i] + (0, left, up, (left + up) // 2, paeth)[kind]) % 256
    return line


def read_png(data):
    """Rows of (red, green, blue)."""
    width, height, depth, colour_type = struct.unpack_from(">IIBB", data, 16)
    assert (depth, colour_type) == (8, 2)
    at, packed = 8, b""
    while at < len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8 : at + 8 + length] if kind == b"IDAT" else b""
        at += length + 12
    raw, line, rows = zlib.decompress(packed), bytes(3 * width), []
    for start in range(0, height * (3 * width + 1), 3 * width + 1):
        line = unfilter(raw[start], bytearray(raw[start + 1 : start + 1 + 3 * width]), line)
        rows.append(list(zip(line[0::3], line[1::3], line[2::3], strict=True)))
    return rows


def framed(rows):
    """What lies inside the two frames: the rows of the field, and the colour bar from the bottom up."""
    top = next(j for j, row in enumerate(rows) if any(row[i : i + 30] == [INK] * 30 for i in range(200)))
    edge = [i for i in range(len(rows[0])) if all(row[i] == INK for row in rows[top : top + 30])]
    left, right, bar = edge[:3]

    def inside(column):
        return rows[top + 1 : next(j for j in range(top + 1, len(rows)) if rows[j][column + 1] == INK)]

    return [row[left + 1 : right] for row in inside(left)], [row[bar + 1] for row in inside(bar)][::-1]


class Slices(CommandTest):
    def draw(self, *slices, case=RAMP, **options):
        components = [{"type": "slice", "field": "u", "size": 80, **keys} for keys in slices]
        return self.run_case({**case, "simulation_components": components}, "--fresh", **options)

    def picture(self, name):
        return framed(read_png((self.folder / name).read_bytes()))

    def assert_shows(self, name, size, exact):
        """In gray from 0 to 8. `exact` takes the shares of the way to the right and up."""
        field, _ = self.picture(name)
        self.assertEqual((len(field[0]), len(field)), size)
        places = [
            ((i + 0.5) / size[0], 1 - (j + 0.5) / size[1]) for j in range(size[1]) for i in range(size[0])
        ]
        self.assert_close(
            [8 * p[0] / 255 for row in field for p in row], [exact(*p) for p in places], 8 / 255
        )

    def test_each_pixel_has_the_value_at_its_place_on_any_number_of_ranks(self):
        gray = {"colormap": "gray", "range": [0, 8]}
        for ranks in [1, 5]:
            self.draw(
                gray,
                {**gray, "normal": [0, -3, 0], "point": [0, 1, 0]},
                {**gray, "normal": [1, 0, 0], "horizontal": [0.5, 1], "output_filename": "a cut"},
                {**gray, "normal": [0, 3, -4], "vertical": [0.2, 1.2]},
                ranks=ranks,
            )
            self.assert_shows("slice.00000.png", (80, 40), lambda a, b: 2 * a + 2 * b + 1)
            self.assert_shows("slice_2.00000.png", (80, 40), lambda a, b: 2 * a + 2 + 4 * b**2)
            self.assert_shows("a cut.00000.png", (40, 80), lambda a, b: 1 + 2 * b + (1 + a) ** 2)
            self.assert_shows(
                "slice_4.00000.png", (80, 40), lambda a, b: 2 * a + 0.2 + 1.6 * b + 4 * (0.2 + 0.6 * b) ** 2
            )

    def test_the_colour_bar_spans_the_field_and_is_white_at_zero_between_two_signs(self):
        self.draw({"field": "v"}, {"field": "u"}, {"field": "w"})
        field, bar = self.picture("slice.00000.png")
        for i, pixel in enumerate(field[0]):
            self.assert_close(pixel, bar[int((i + 0.5) / 80 * len(bar))], 5)
        self.assertGreater(min(field[0][40]), 235)
        field, bar = self.picture("slice_2.00000.png")
        self.assertEqual([sum(p) for p in bar], sorted(sum(p) for p in bar))
        self.assert_close([*field[-1][0], *field[0][-1]], [*bar[0], *bar[-1]], 10)
        self.assertEqual(len({pixel for row in self.picture("slice_3.00000.png")[0] for pixel in row}), 1)

    def test_the_vortex_street_shows_its_cylinder_as_solid(self):
        self.whorl("example", "vortex-street")
        window = {"horizontal": [-1, 3], "vertical": [-1, 1], "size": 80}
        change = {f"simulation_components[0].{key}": value for key, value in window.items()}
        self.run_case("vortex-street.json", "--strict", change={**change, "time.end_time": 0.05}, ranks=2)
        for j, row in enumerate(self.picture("vortex-street/slice.00001.png")[0]):
            for i, pixel in enumerate(row):
                radius = abs(complex(i + 0.5 - 20, j + 0.5 - 20))
                self.assertTrue(pixel == SOLID if radius < 8.9 else radius < 10 or pixel != SOLID, (i, j))

    def test_pictures_follow_their_schedule_and_the_end(self):
        case = {**RAMP, "time": {"end_time": 5e-4, "timestep": 1e-4}}
        self.draw({"output_control": "tsteps", "output_value": 2}, {}, {"output_control": "never"}, case=case)
        self.assertEqual(
            [len(self.names(f"{stem}.*")) for stem in ["slice", "slice_2", "slice_3"]], [4, 2, 1]
        )

    def test_faults_are_named_before_anything_is_written(self):
        for keys, message in [
            ({"field": "nothing"}, "nothing"),
            ({"normal": [0, 0, 0]}, "[0].normal: must not be zero"),
            ({"point": [0, 0, 3]}, "[0].point: the plane through (0, 0, 3) misses the mesh"),
            ({"range": [1, 1]}, "[0].range: must go from a lower to a higher number"),
            ({"vertical": [5, 6]}, "no fluid"),
            ({"output_filename": "../up"}, "plain name"),
        ]:
            self.assertIn(message, self.draw(keys, status=2).stderr)
        self.assertEqual(self.names("[!.]*"), ["case.json"])


if __name__ == "__main__":
    main()
