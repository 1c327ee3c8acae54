"""heddle gen loops.c -o loops.cu --python loops.py && python3 example.py"""

import loops  # type: ignore
import torch  # type: ignore

x = torch.arange(1000.0, device="cuda")
y = torch.ones(1001, device="cuda")[1:]
loops.saxpy(len(x), 2.0, x, y)
print(y[:3])

window = x.view(20, 50)[:, 3:10]
sums = torch.empty(20, device="cuda")
loops.row_sums(*window.shape, window.stride(0), window, sums)
print(sums[:3])
