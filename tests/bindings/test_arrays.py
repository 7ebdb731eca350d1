"""Gather-scatter, tensor products and point search, on the arrays of NumPy, CuPy and PyTorch."""

import unittest
from ctypes import byref, c_size_t, c_void_p

import numpy as np
import whorl
from numpy.testing import assert_allclose, assert_array_equal
from support import DEVICE, main, optional, world

RANK, RANKS = world().rank, world().size
IDS = np.array([[5, 0, 7], [100 + RANK, -5, 100 + RANK]])
PRODUCT = "il,jm,kn,...nml->...kji"


def cubes(elements, n):
    """x, y and z of unit cubes in a row, of which this rank has `elements`."""
    nodes = {2: [0.0, 1.0], 3: [0, 0.5, 1]}[n]
    e, z, y, x = np.meshgrid(np.arange(elements), nodes, nodes, nodes, indexing="ij")
    return x + e + RANK * elements, y, z


class NumPy(unittest.TestCase):
    """On a GPU, these arrays are copied there and back."""

    @classmethod
    def setUpClass(cls):
        cls.context = whorl.Context(device=DEVICE)
        cls.addClassCleanup(cls.context.close)

    def setUp(self):
        self.random = np.random.default_rng(RANK)

    def put(self, array):
        return np.array(array)

    def get(self, array):
        return array

    def refuses(self, words, function, *arguments, **options):
        with self.assertRaisesRegex(whorl.ArgumentError, words):
            function(*arguments, **options)

    def test_gather_scatter_of_each_type_and_op(self):
        given = [np.arange(1, 13).reshape(2, 2, 3) + rank for rank in range(RANKS)]
        reductions = {"add": np.sum, "mul": np.prod, "min": np.min, "max": np.max}
        with whorl.GatherScatter(self.context, self.put(IDS)) as plan:
            for op, reduce in reductions.items():
                expected, across = given[RANK].copy(), reduce(given, axis=0)
                expected[:, 0, 0] = expected[:, 1, 1] = across[:, 0, 0]
                expected[:, 0, 2] = across[:, 0, 2]
                expected[:, 1, ::2] = reduce(given[RANK][:, 1, ::2], axis=1, keepdims=True)
                for dtype in (np.float64, np.float32, np.int32, np.int64):
                    values = self.put(given[RANK].astype(dtype))
                    plan.apply(values, op)
                    assert_array_equal(self.get(values), expected)

    def test_transpose_gather_and_scatter(self):
        with whorl.GatherScatter(self.context, IDS, assembled=True) as plan:
            values = self.put(np.ones(IDS.shape))
            sums = plan.gather(values, transpose=True)
            expected = {5: 2 * RANKS, 7: RANKS, 100 + RANK: 2}
            self.assertEqual(dict(zip(plan.assembled_ids, self.get(sums), strict=True)), expected)
            self.assertEqual(world().allreduce(plan.owned), 2 + RANKS)
            plan.scatter(sums, values, transpose=True)
            applied = self.put(np.ones(IDS.shape))
            plan.apply(applied, transpose=True)
            for result in (values, applied):
                assert_array_equal(self.get(result), [[2 * RANKS, 1, RANKS], [2, 1, 2]])
            self.refuses("assembled has the shape", plan.scatter, sums[:2], values)

    def test_a_rank_without_points(self):
        count = 2 * (RANK > 0)
        with whorl.GatherScatter(self.context, [3] * count, assembled=True) as plan:
            values = self.put(np.ones((2, count)))
            self.assertEqual(tuple(plan.gather(values).shape), (2, count // 2))
            plan.apply(values)
            assert_array_equal(self.get(values), np.full((2, count), 2 * (RANKS - 1)))

    def test_gather_scatter_refuses_what_does_not_fit(self):
        with whorl.GatherScatter(self.context, IDS) as plan:
            self.refuses(
                r"shape \(2, 2\), not \(2, 3\) or \(fields, 2, 3\)", plan.apply, self.put(np.ones((2, 2)))
            )
            self.refuses("has the shape", plan.apply, self.put(np.ones((0, 2, 3))))
            self.refuses("max_fields is 3", plan.apply, self.put(np.ones((4, 2, 3))))
            self.refuses("not contiguous", plan.apply, self.put(np.ones((3, 2))).T)
            self.refuses("not float16", plan.apply, self.put(np.ones((2, 3), np.float16)))
            self.refuses("op must be one of add", plan.apply, self.put(np.ones((2, 3))), "sum")
            self.refuses("assembled", plan.gather, self.put(np.ones((2, 3))))

    def test_tensor_product(self):
        a, b, c = self.random.normal(size=(3, 6, 4))
        u = self.random.normal(size=(2, 5, 4, 4, 4))
        expected = np.einsum(PRODUCT, a, b, c, u, optimize=True)
        for dtype, tolerance in ((np.float64, 1e-12), (np.float32, 1e-4)):
            cubes = self.put(u.astype(dtype))
            v = whorl.tensor_product(self.context, cubes, self.put(a.astype(dtype)), b.tolist(), c.T.copy().T)
            self.assertEqual((type(v), v.dtype, v.device), (type(cubes), cubes.dtype, cubes.device))
            assert_allclose(self.get(v), expected, atol=tolerance)
            self.assertIs(whorl.tensor_product(self.context, cubes, -a, b, c, out=v), v)
            assert_allclose(self.get(v), -expected, atol=tolerance)

    def test_tensor_product_of_chosen_elements(self):
        a, b, c = self.random.normal(size=(3, 4, 2, 3))
        u, chosen = self.random.normal(size=(3, 3, 3, 3)), [2, 0, 2, 3]
        v = self.get(whorl.tensor_product(self.context, self.put(u), self.put(a), b, c, elements=chosen))
        assert_allclose(
            v[:3], np.einsum("eil,ejm,ekn,enml->ekji", a[:3], b[:3], c[:3], u[chosen[:3]]), atol=1e-12
        )
        self.assertTrue(np.isnan(v[3]).all())

    def test_tensor_product_refuses_what_does_not_fit(self):
        u, a = self.put(np.ones((2, 3, 3, 3))), np.eye(3)
        product = whorl.tensor_product
        self.refuses("b has the shape", product, self.context, u, a, a[:2], a)
        self.refuses("a has the shape", product, self.context, u, 1.0, a, a)
        self.refuses("c holds complex", product, self.context, u, a, a, 1j * a)
        self.refuses("u has the shape", product, self.context, self.put(np.ones((3, 2, 3))), a, a, a)
        self.refuses("not int64", product, self.context, self.put(np.ones((3, 3, 3), np.int64)), a, a, a)
        self.refuses("out overlaps u", product, self.context, u, a, a, a, out=u)
        self.refuses("out has the shape", product, self.context, u, a, a, a, out=self.put(np.ones((3, 3, 3))))
        self.refuses("beyond int32", product, self.context, u, [a], [a], [a], elements=[2**32])
        with self.assertRaisesRegex(whorl.UnsupportedError, "between 1 and 16"):
            product(self.context, u, *3 * [np.ones((17, 3))])

    def test_point_search(self):
        other = (RANK + 1) % RANKS
        positions = np.array([[2 * other + 1.25, 0.5, 0.875], [0.5, 1, 0.5], [0.5, 1.5, 0.5], [0.5, 3, 0.5]])
        with whorl.Locator(self.context, *map(self.put, cubes(2, 2))) as locator:
            points = locator.find(self.put(positions), reach=1)
        status = whorl.PointStatus
        assert_array_equal(
            points.locations["status"], [status.INSIDE, status.BOUNDARY, *2 * [status.OUTSIDE]]
        )
        self.assertEqual(points.locations[["rank", "element"]][0].tolist(), (other, 1))
        assert_allclose(points.locations["r"][0], [-0.5, 0, 0.75], atol=1e-10)
        assert_allclose(points.locations["distance"], [0, 0, 0.5, 2], atol=1e-10)
        x, y, z = cubes(2, 3)
        with points:
            values = self.get(points.evaluate(self.put([x * x, y * z])))
            assert_allclose(values, [[positions[0, 0] ** 2, 0.25, 0.25, np.nan], [0.4375, 0.5, 0.5, np.nan]])
            self.assertEqual(self.get(points.evaluate(self.put(x.astype(np.float32)))).dtype, np.float32)
            self.refuses("u has the shape", points.evaluate, self.put(x[:1] if RANK == 0 else x))


class Host(unittest.TestCase):
    def setUp(self):
        self.context = whorl.Context(device=DEVICE)
        self.addCleanup(self.context.close)

    def test_arrays_that_cannot_be_written_in_place(self):
        locked = np.ones(2)
        locked.flags.writeable = False
        faults = {
            "read-only": locked,
            "not aligned": np.zeros(17, np.uint8)[1:].view(np.float64),
            "not >f8": np.ones(2, ">f8"),
            "not contiguous": np.ones(2)[::-1],
            "not list": [1.0, 2.0],
        }
        with whorl.GatherScatter(self.context, [1, 1]) as plan:
            for words, values in faults.items():
                with self.assertRaisesRegex(whorl.ArgumentError, words):
                    plan.apply(values)

    def test_an_array_on_another_device(self):
        refusal = self.assertRaisesRegex(whorl.ArgumentError, "values is on cuda:99, but the context is on")
        with whorl.GatherScatter(self.context, [1, 1]) as plan, refusal:
            plan.apply(Foreign(np.ones(2), device=99))

    def test_a_fault_on_the_last_rank_is_raised_on_all(self):
        wrong = RANK == RANKS - 1
        x, y, z = cubes(1, 2)
        with self.assertRaisesRegex(whorl.ArgumentError, "ids holds float64"):
            whorl.GatherScatter(self.context, [1.5 if wrong else 1])
        with self.assertRaisesRegex(whorl.ArgumentError, "beyond 32 bits"):
            whorl.GatherScatter(self.context, [1], max_fields=2**32 + 1 if wrong else 1)
        with self.assertRaisesRegex(whorl.ArgumentError, "z has the shape"):
            whorl.Locator(self.context, x, y, z[:0] if wrong else z)
        with self.assertRaisesRegex(whorl.ArgumentError, "device must be one of"):
            whorl.Context(device="gpu" if wrong else DEVICE)

    def test_a_communicator_of_the_program(self):
        alone = world().Split(RANK)
        with whorl.Context(alone, device=DEVICE, transport="mpi") as context:
            alone.Free()
            self.assertEqual((context.device.split(":")[0], context.transport), (DEVICE, "mpi"))
            values = np.array([1.0, RANK])
            whorl.GatherScatter(context, [1, 1]).apply(values)
        assert_array_equal(values, 2 * [1 + RANK])
        with self.assertRaisesRegex(whorl.ArgumentError, "intracommunicator"):
            whorl.Context(alone)

    def test_a_missing_gpu(self):
        with self.assertRaisesRegex((whorl.DeviceError, whorl.UnsupportedError), "GPU|CUDA"):
            whorl.Context(device="cuda:99")


class Foreign:
    """Host memory behind the interface of a GPU's arrays."""

    def __init__(self, host, device=0):
        self.host, self.dtype, self.device = host, host.dtype, device
        self.shape = host.shape
        self.__cuda_array_interface__ = {**host.__array_interface__, "stream": 1}

    def __dlpack_device__(self):
        return 2, self.device

    def __array_function__(self, function, types, arguments, options):
        return Foreign(function(self.host, **options))

    def __getitem__(self, index):
        return Foreign(self.host[index])

    @property
    def T(self):
        return Foreign(self.host.T)


@unittest.skipIf(DEVICE != "cpu", "it stands in for a GPU")
class MockGpu(NumPy):
    """The CPU's runtime takes the calls that adopt streams and that carry NumPy's arrays to a GPU."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.context._session.gpu = 0

    def put(self, array):
        return Foreign(np.array(array))

    def get(self, array):
        return array.host


class MockGpuWithHostArrays(MockGpu):
    put, get = NumPy.put, NumPy.get


class TorchOnHost(NumPy):
    place = "cpu"

    @classmethod
    def setUpClass(cls):
        cls.torch = optional("torch")
        super().setUpClass()

    def put(self, array):
        return self.torch.tensor(np.array(array), device=self.place)

    def get(self, array):
        return array.cpu().numpy()

    def test_a_tensor_that_needs_a_gradient(self):
        with whorl.GatherScatter(self.context, [1, 1]) as plan:
            self.refuses("detach", plan.apply, self.put([1.0, 2.0]).requires_grad_())


class Streams:
    """Work that is still under way on the current stream must come first, and later work must follow."""

    def test_the_current_stream(self):
        count = 1 << 20
        with whorl.GatherScatter(self.context, 1 + RANK * count + np.arange(count) // 2) as plan:
            values = self.put(np.zeros(count))
            for _ in range(3):
                with self.busy_stream():
                    values += 1
                    plan.apply(values)
                    values += 1
                    seen = self.get(values)
        assert_array_equal(seen, np.full(count, 21))

    def test_no_copy(self):
        def peak():
            most = c_size_t()
            whorl._library.lib.whorl_memory_used(
                c_void_p(context._session.root.pointer), 0, None, byref(most)
            )
            return most.value

        with whorl.Context(device=DEVICE) as context:
            before = peak()
            whorl.tensor_product(context, self.put(np.ones((4096, 4, 4, 4))), *3 * [np.eye(4)])
            self.assertEqual(peak(), before)
            whorl.tensor_product(context, np.ones((1 << 16, 4, 4, 4)), *3 * [np.eye(4)])
            self.assertGreater(peak(), before)


@unittest.skipIf(DEVICE != "cuda", "it needs a GPU")
class TorchOnGpu(Streams, TorchOnHost):
    place = "cuda"

    def busy_stream(self):
        self.torch.cuda.synchronize()
        stream = self.torch.cuda.Stream()
        with self.torch.cuda.stream(stream):
            self.torch.cuda._sleep(200_000_000)
        return self.torch.cuda.stream(stream)


@unittest.skipIf(DEVICE != "cuda", "it needs a GPU")
class CuPy(Streams, NumPy):
    @classmethod
    def setUpClass(cls):
        cls.cupy = optional("cupy")
        super().setUpClass()

    def put(self, array):
        return self.cupy.array(np.array(array))

    def get(self, array):
        return array.get()

    def busy_stream(self):
        self.cupy.cuda.Device().synchronize()
        stream = self.cupy.cuda.Stream(non_blocking=True)
        source = 'extern "C" __global__ void wait() { for (auto t = clock64(); clock64() - t < 200000000;); }'
        with stream:
            self.cupy.RawKernel(source, "wait")((1,), (1,), ())
        return stream


if __name__ == "__main__":
    main()
