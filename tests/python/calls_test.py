"""Calls the module `loops`, generated from loops.c, with each kind of array that is at hand."""

import importlib.util
import unittest

import loops
import numpy as np

IS_FOR_GPU = loops.library.platform != "cpu"
torch, cupy = (importlib.import_module(it) if importlib.util.find_spec(it) else None
               for it in ("torch", "cupy"))


class Calls:
    def numbers(self, *shape):
        """Sums of these are exact in any order."""
        return np.random.default_rng(len(shape)).integers(-8, 9, shape).astype(np.float32)

    def call(self, function, *values):
        function(*values)

    def refuses(self, kind, text, function, *values):
        with self.assertRaisesRegex(kind, text):
            self.call(function, *values)

    def test_slices_may_start_anywhere(self):
        for n in (0, 1, 7, 100_003):
            for x_start, y_start in ((0, 0), (1, 0), (2, 3)):
                x, want = self.numbers(n + 4), self.numbers(n + 4)[::-1].copy()
                y = self.up(want)
                self.call(loops.saxpy, n, 3, self.up(x)[x_start:], y[y_start:y_start + n])
                want[y_start:y_start + n] += 3 * x[x_start:x_start + n]
                np.testing.assert_array_equal(self.down(y), want)

    def test_a_window_needs_its_pitch(self):
        matrix, sums = self.numbers(30, 50), self.up(self.numbers(14))
        window = self.up(matrix)[2::2, 3:10]
        self.call(loops.row_sums, 14, 7, 100, window, sums)
        np.testing.assert_array_equal(self.down(sums), matrix[2::2, 3:10].sum(axis=1))
        self.refuses(ValueError, "row_sums: 'x' has the stride 100 along axis 0",
                     loops.row_sums, 14, 7, 7, window, sums)
        self.refuses(ValueError, "'x' has room for 1307 cells, but the call touches cell 1307",
                     loops.row_sums, 14, 8, 100, window, sums)
        self.refuses(ValueError, "stride", loops.row_sums, 3, 3, 3,
                     self.up(self.numbers(3, 3)).T, sums)
        self.refuses(ValueError, "stride 2", loops.saxpy, 2, 1, sums[::2], sums[8:])

    def test_an_array_must_be_long_enough_and_is_then_left_alone(self):
        x, y = self.up(self.numbers(9)), self.up(np.ones(8, np.float32))
        self.refuses(ValueError, "saxpy: 'y' has room for 8 cells, but the call touches cell 8",
                     loops.saxpy, 9, 1, x, y)
        self.refuses(ValueError, "'x' .* touches cell -1", loops.differences, 3, x[1:], y)
        self.refuses(ValueError, "'at' .* touches cell 7", loops.gather, 8, 9,
                     self.up(np.zeros(7, np.int64)), x, y)
        np.testing.assert_array_equal(self.down(y), 1)

    def test_types_and_ranges(self):
        x, doubles = self.up(self.numbers(4)), self.up(np.ones(4))
        self.refuses(TypeError, "'y' must hold float32, not float64", loops.saxpy, 4, 1, x, doubles)
        self.refuses(TypeError, "'x' must be an array .* not list", loops.saxpy, 1, 1, [1.0], x)
        self.refuses(TypeError, "'x' must be an array .* not NoneType", loops.saxpy, 1, 1, None, x)
        self.refuses(TypeError, "'n' must be an integer, not float", loops.saxpy, 4.0, 1, x, x)
        self.refuses(TypeError, "'a' must be a number, not str", loops.saxpy, 4, "1", x, x)
        self.refuses(ValueError, r"'in_' is 256, but must be in 0 \.\. 255",
                     loops.len_, 256, doubles, None, doubles)

    def test_an_array_that_is_tested_for_null_may_be_none(self):
        x, result = self.up(np.arange(4.0)), self.up(np.zeros(1))
        for weights, want in ((None, 6), (x, 14)):
            self.call(loops.len_, np.int64(4), x, weights, result)
            self.assertEqual(self.down(result)[0], want)

    def test_complex_cells(self):
        z = self.up(np.array([1 + 2j, 3 - 1j], np.complex64))
        self.call(loops.conjugate, 2, True, z)
        np.testing.assert_array_equal(self.down(z), [-1 + 2j, -3 - 1j])
        self.refuses(ValueError, "'z' has room", loops.conjugate, 3, False, z)

    def test_a_failed_check_is_an_error(self):
        x, y = self.up(self.numbers(4)), self.up(self.numbers(2))
        self.refuses(RuntimeError, "gather: one of the function's checks failed",
                     loops.gather, 2, 3, self.up(np.array([0, 3])), x, y)


@unittest.skipIf(IS_FOR_GPU, "the kernels are for a GPU")
class OnNumpy(Calls, unittest.TestCase):
    up = down = staticmethod(np.array)

    def test_cells_must_be_writable_aligned_and_in_the_machines_order(self):
        x, y = self.numbers(4), self.numbers(4)
        x.flags.writeable = False
        loops.saxpy(4, 1, x, y)
        self.refuses(ValueError, "'y' is written, but is read-only", loops.saxpy, 4, 1, y, x)
        self.refuses(TypeError, "'>f4'", loops.saxpy, 4, 1, x.astype(">f4"), y)
        self.refuses(ValueError, "multiple of 4 bytes", loops.saxpy, 4, 1,
                     np.zeros(17, np.uint8)[1:].view(np.float32), y)


@unittest.skipUnless(torch, "there is no PyTorch")
class OnTorch(Calls, unittest.TestCase):
    def up(self, array):
        return torch.tensor(array, device="cuda" if IS_FOR_GPU else "cpu")

    def down(self, tensor):
        return tensor.cpu().numpy()

    def test_compiles_as_one_graph(self):
        @torch.compile(fullgraph=True, dynamic=True)
        def step(x, y):
            y = y * 2
            loops.saxpy(len(x) - 1, 3.0, x[1:], y[1:])
            return y + 1

        for n in (5, 1000):
            x = self.up(self.numbers(n))
            self.assertTrue(torch.equal(step(x, x)[1:], 5 * x[1:] + 1))
        self.assertIn("!) y", str(torch.ops.heddle_loops.saxpy.default._schema))

    def test_autograd_learns_of_writes(self):
        x, y = self.up(self.numbers(4)).requires_grad_(), self.up(self.numbers(4))
        self.refuses(ValueError, "'y' is written, so", loops.saxpy, 4, 1, y, x)
        product = (x * y).sum()
        loops.saxpy(4, 1, x, y)
        self.assertRaisesRegex(RuntimeError, "modified by an inplace", product.backward)

    @unittest.skipUnless(IS_FOR_GPU, "the kernels are for the CPU")
    def test_streams_graphs_and_devices(self):
        x, y, ballast = (self.up(self.numbers(it)) for it in (1000, 1000, 1 << 26))
        self.refuses(ValueError, "'x' is on cpu", loops.saxpy, 4, 1, x.cpu(), y)
        self.refuses(ValueError, "'x' is on cpu", loops.saxpy, 4, 1, self.numbers(4), y)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            for _ in range(200):  # A kernel on any other stream would then run too early.
                ballast.neg_()
            y.zero_()
            loops.saxpy(1000, 2, x, y)
            self.assertTrue(torch.equal(y, 2 * x))
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            loops.saxpy(1000, 1, x, y)
        for _ in range(3):
            graph.replay()
        self.assertTrue(torch.equal(y, 5 * x))


class Offering:
    """An array that offers only some of its attributes."""

    def __init__(self, array, names):
        for name in names:
            setattr(self, name, getattr(array, name))


class ByProtocol(Calls):
    def up(self, array):
        return torch.tensor(array, device="cuda") if IS_FOR_GPU else np.array(array)

    def down(self, array):
        return array.cpu().numpy() if IS_FOR_GPU else array

    def call(self, function, *values):
        function(*(Offering(it, self.offered) if getattr(it, "ndim", 0) else it for it in values))


@unittest.skipIf(IS_FOR_GPU and not torch, "there is no PyTorch")
class ByDlpack(ByProtocol, unittest.TestCase):
    offered = ("__dlpack__", "__dlpack_device__")


@unittest.skipUnless(IS_FOR_GPU and torch, "there is no PyTorch on a GPU")
class ByCudaInterface(ByProtocol, unittest.TestCase):
    offered = ("__cuda_array_interface__",)


@unittest.skipUnless(IS_FOR_GPU and cupy, "there is no CuPy on a GPU")
class OnCupy(Calls, unittest.TestCase):
    def up(self, array):
        return cupy.array(array)

    def down(self, array):
        return array.get()


if __name__ == "__main__":
    unittest.main(verbosity=2)
