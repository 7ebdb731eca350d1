"""VTKHDF files, as VTK reads them."""

import math
import resource

from support import DUCT, CommandTest, main

VTKHDF = {"fluid.output_format": "vtkhdf", "fluid.output_control": "tsteps", "fluid.output_value": 4}
EACH_STEP = {**VTKHDF, "fluid.output_value": 1}


class Vtkhdf(CommandTest):
    def setUp(self):
        super().setUp()
        try:
            from vtkmodules.vtkIOHDF import vtkHDFReader
        except ImportError:
            self.skipTest("vtk is not installed")
        self.Reader = vtkHDFReader

    def open(self, name):
        reader = self.Reader()
        reader.SetFileName(str(self.folder / name))
        reader.Update()
        return reader

    def parts(self, reader):
        """The grids that hold cells. Old versions of VTK join them, and new ones do not."""
        data = reader.GetOutputDataObject(0)
        if not data.IsA("vtkPartitionedDataSet"):
            return [data]
        grids = map(data.GetPartition, range(data.GetNumberOfPartitions()))
        return [grid for grid in grids if grid and grid.GetNumberOfCells()]

    def joined(self, reader):
        from vtkmodules.vtkFiltersCore import vtkAppendFilter

        append = vtkAppendFilter()
        for grid in self.parts(reader):
            append.AddInputData(grid)
        append.Update()
        return append.GetOutput()

    def load(self, name):
        """The grid and the time of one file."""
        reader = self.open(name)
        time = reader.GetOutputDataObject(0).GetFieldData().GetArray("TimeValue").GetValue(0)
        return self.joined(reader), time

    def play(self, name):
        """The time and the grid of each step of a series."""
        reader = self.open(name)
        for step in range(reader.GetNumberOfSteps()):
            reader.SetStep(step)
            reader.Update()
            yield reader.GetTimeValue(), self.joined(reader)

    def arrays(self, grid):
        from vtkmodules.util.numpy_support import vtk_to_numpy

        data = grid.GetPointData()
        named = {data.GetArrayName(i): data.GetArray(i) for i in range(data.GetNumberOfArrays())}
        return {name: vtk_to_numpy(a) for name, a in {**named, "points": grid.GetPoints().GetData()}.items()}

    def test_components_write_their_fields_by_name(self):
        components = [
            {"type": "statistics"},
            {"type": "field_writer", "fields": ["x/2"], "output_filename": "half"},
        ]
        self.run_case(
            DUCT, change={**VTKHDF, "simulation_components": components, "time.end_time": 0.01}, ranks=2
        )
        flow, means = (
            self.arrays(self.load(name)[0]) for name in ("field_00001.vtkhdf", "statistics_00000.vtkhdf")
        )
        self.assert_close(means["u"], flow["velocity"][:, 0], absolute=1e-6)  # of the one sample
        self.assertLess(abs(means["uv"]).max(), 1e-12)
        half = self.arrays(list(self.play("half.vtkhdf"))[1][1])
        self.assertEqual(len(half), 2)
        self.assert_close(half[next(iter(half))], half["points"][:, 0] / 2, absolute=1e-6)

    def test_values_lie_at_their_places_and_cells_fill_the_mesh(self):
        from vtkmodules.util.numpy_support import vtk_to_numpy
        from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter

        change = {
            **VTKHDF,
            "mesh.box.elements": [2, 2, 1],
            "fluid.initial_condition": {"type": "expression", "value": ["x + 2*y", "y*z", "z - x"]},
            "fluid.boundary_conditions": [{"type": "outflow", "zone_indices": [1, 2, 3, 4, 5, 6]}],
        }
        for ranks, precision, size, error in [(1, "single", 4, 1e-6), (5, "double", 8, 1e-14)]:
            self.run_case(
                DUCT,
                "--steps=0",
                f"--output={ranks}",
                change={**change, "output_precision": precision},
                ranks=ranks,
            )
            grid, _ = self.load(f"{ranks}/field_00000.vtkhdf")
            arrays = self.arrays(grid)
            self.assertEqual(sorted(arrays), ["points", "pressure", "velocity"])
            self.assertEqual((arrays["velocity"].shape, arrays["velocity"].itemsize), ((4 * 6**3, 3), size))
            x, y, z = arrays["points"].T
            self.assertLess(abs(arrays["velocity"].T - [x + 2 * y, y * z, z - x]).max(), error)
            sizes = vtkCellSizeFilter()
            sizes.SetInputData(grid)
            sizes.Update()
            volumes = vtk_to_numpy(sizes.GetOutput().GetCellData().GetArray("Volume"))
            self.assertEqual((len(volumes), volumes.min() > 0), (4 * 5**3, True))
            self.assertAlmostEqual(volumes.sum(), 3, delta=10 * error)

    def test_a_series_has_its_times_and_the_values_of_the_nek_files_wherever_it_is_moved(self):
        self.run_case(DUCT, "--output=nek", change={**VTKHDF, "fluid.output_format": "nek5000"}, ranks=2)
        self.run_case(DUCT, "--output=vtk", change=VTKHDF, ranks=2)
        (self.folder / "vtk").rename(self.folder / "moved")
        self.assertEqual(
            self.names("moved/field*"), ["field.vtkhdf"] + [f"field_0000{i}.vtkhdf" for i in range(4)]
        )
        for i, (time, grid) in zip(range(4), self.play("moved/field.vtkhdf"), strict=True):
            alone, its_time = self.load(f"moved/field_0000{i}.vtkhdf")
            self.assertEqual((its_time, alone.GetBounds()), (time, grid.GetBounds()))
            arrays, nek = self.arrays(grid), self.fields(f"nek/field0.f0000{i}")
            self.assertAlmostEqual(time, [0, 0.04, 0.08, 0.1][i], delta=1e-15)
            self.assertEqual((grid.GetNumberOfCells(), grid.GetBounds()), (3 * 5**3, (0, 3, 0, 1, 0, 1)))
            self.assertEqual(list(arrays["pressure"]), [p for e in nek.elem for p in e.pres.ravel()])
            self.assertEqual(list(arrays["velocity"][:, 1]), [v for e in nek.elem for v in e.vel[1].ravel()])

    def test_a_resumed_run_extends_the_series_and_may_add_named_fields(self):
        self.run_case(DUCT, "--steps=5", change=VTKHDF, ranks=2)
        writer = {"type": "field_writer", "fields": ["speed", "u/2"]}
        self.run_case({**DUCT, "simulation_components": [writer]}, change=VTKHDF)
        times = []
        for time, grid in self.play("field.vtkhdf"):
            arrays = self.arrays(grid)
            times.append(time)
            if time < 0.05:
                self.assertTrue(all(map(math.isnan, arrays["speed"])))
            else:
                self.assert_close(arrays["speed"], (arrays["velocity"] ** 2).sum(axis=1) ** 0.5, 1e-6)
                self.assert_close(arrays["u_2"], arrays["velocity"][:, 0] / 2, 1e-7)
        self.assert_close(times, [0, 0.04, 0.08, 0.1], 1e-15)

    def test_a_series_follows_a_mesh_that_moves(self):
        case = {
            "mesh": {
                "box": {"x": [0, 1], "y": [0, 1], "elements": [2, 1], "periodic": [True, True]},
                "motion": {"displacement": ["t", 0, 0]},
            },
            "time": {"end_time": 0.75, "timestep": 0.25},
            "fluid": {"Re": 1, "output_format": "vtkhdf", "output_control": "tsteps", "output_value": 1},
        }
        self.run_case(case, "--steps=2")
        self.run_case(case)
        self.assertEqual(
            [(t, grid.GetBounds()[0]) for t, grid in self.play("field.vtkhdf")],
            [(n / 4, n / 4) for n in range(4)],
        )

    def assert_series(self, count):
        """The index shows files 0 to count - 1, one for each step of the run."""
        for i, (time, grid) in zip(range(count), self.play("field.vtkhdf"), strict=True):
            alone, its_time = self.load(f"field_{i:05}.vtkhdf")
            self.assertEqual((time, grid.GetNumberOfCells()), (its_time, 3 * 5**3))
            self.assertAlmostEqual(time, 0.01 * i)
            for name, values in self.arrays(alone).items():
                self.assertEqual(self.arrays(grid)[name].tolist(), values.tolist())

    def test_the_pieces_of_a_parallel_reader_share_the_cells(self):
        from vtkmodules.util.numpy_support import vtk_to_numpy
        from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter

        for order in (2, 5):
            change = {**VTKHDF, "mesh.box.elements": [7, 3, 1], "numerics.polynomial_order": order}
            self.run_case(DUCT, "--steps=4", f"--output={order}", change=change, ranks=2)
            for name in ("field", "field_00000", "field_00001"):
                volumes = [0, 0]
                for piece in (0, 1):
                    reader = self.Reader()
                    reader.SetFileName(str(self.folder / f"{order}/{name}.vtkhdf"))
                    reader.UpdatePiece(piece, 2, 0)
                    sizes = vtkCellSizeFilter()
                    sizes.SetInputData(self.joined(reader))
                    sizes.Update()
                    cells = vtk_to_numpy(sizes.GetOutput().GetCellData().GetArray("Volume"))
                    self.assertGreater(cells.min(), 0)
                    volumes[piece] = cells.sum()
                self.assertGreater(min(volumes), 1)
                self.assertAlmostEqual(sum(volumes), 3, delta=1e-5)

    def test_the_grid_does_not_depend_on_the_ranks(self):
        change = {**VTKHDF, "mesh.box.elements": [7, 3, 1]}
        for ranks in (1, 3):
            self.run_case(DUCT, "--steps=0", f"--output={ranks}", change=change, ranks=ranks)
        one, three = ((self.folder / f"{ranks}/field_00000.vtkhdf").read_bytes() for ranks in (1, 3))
        self.assertTrue(one == three)

    def test_a_long_series_outgrows_its_index_and_is_resumed_on_other_ranks(self):
        change = {**EACH_STEP, "time.end_time": 0.35}
        self.run_case(DUCT, "--steps=20", change=change, ranks=2)
        self.assert_series(21)
        self.run_case(DUCT, change=change)
        self.assert_series(36)

    def test_a_resume_repairs_a_damaged_index(self):
        self.run_case(DUCT, "--steps=5", change=EACH_STEP)
        index = self.folder / "field.vtkhdf"
        index.write_bytes(index.read_bytes()[:1000])
        (self.folder / "field.vtkhdf.part").write_text("torn")
        self.run_case(DUCT, change=EACH_STEP)
        self.assert_series(11)

    def test_a_series_with_one_partition_is_extended(self):
        """Release 1.0.0 wrote those."""
        try:
            import h5py
        except ImportError:
            self.skipTest("h5py is not installed")
        self.run_case(DUCT, "--steps=5", change=EACH_STEP)
        with h5py.File(self.folder / "field_00000.vtkhdf", "r+") as file:
            grid = file["VTKHDF"]
            whole = {name: [grid[name][:].sum()] for name in grid if name.startswith("NumberOf")}
            first_points = [[element * 6**3] for element in range(3)]
            whole["Connectivity"] = (grid["Connectivity"][:].reshape(3, -1) + first_points).ravel()
            whole["Offsets"] = list(range(0, 8 * 3 * 5**3 + 1, 8))
            for name, values in whole.items():
                del grid[name]
                grid[name] = values
        self.run_case(DUCT, change=EACH_STEP)
        self.assert_series(11)
        self.assertEqual(len(self.parts(self.open("field.vtkhdf"))), 1)

    def test_a_file_that_cannot_grow_stops_the_run_and_is_removed(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 15, 1 << 15))

        result = self.run_case(DUCT, change=VTKHDF, status=1, preexec_fn=limit, restore_signals=False)
        self.assertIn("cannot write ./field_00000.vtkhdf: File too large", result.stderr)
        self.assertEqual(self.names("field*"), [])

    def test_a_file_can_stand_alone(self):
        self.run_case(DUCT, change={**VTKHDF, "fluid.output_mesh_in_all_files": True})
        (self.folder / "field_00000.vtkhdf").unlink()
        self.assertEqual(self.load("field_00002.vtkhdf")[0].GetBounds(), (0, 3, 0, 1, 0, 1))


if __name__ == "__main__":
    main()
