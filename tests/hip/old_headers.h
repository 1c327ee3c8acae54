// Lets a recent Clang build against HIP 5.2's headers, which expect names that ROCm has since
// dropped from its device libraries. Emitted code never includes this.
#pragma once

#include <hip/hip_runtime.h>

extern "C" __device__ inline void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order,
                                                           __memory_scope scope) {
  if (scope == __memory_scope_work_group)
    return __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}
