// HIP's names and builtins, in terms of CUDA's. Only tests use this; see ../hipcc.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#define hipError_t cudaError_t
#define hipStream_t cudaStream_t
#define hipSuccess cudaSuccess
#define hipGetLastError cudaGetLastError
#define hipPeekAtLastError cudaPeekAtLastError
#define hipGetErrorString cudaGetErrorString
#define hipErrorInitializationError cudaErrorInitializationError
#define hipErrorDeinitialized cudaErrorCudartUnloading
#define hipErrorAssert cudaErrorAssert
#define hipErrorNotSupported cudaErrorNotSupported
#define hipGetDevice cudaGetDevice
#define hipSetDevice cudaSetDevice
#define hipDeviceGetAttribute cudaDeviceGetAttribute
#define hipDeviceAttributeConcurrentManagedAccess cudaDevAttrConcurrentManagedAccess
#define hipDeviceAttributeMemoryPoolsSupported cudaDevAttrMemoryPoolsSupported
#define hipDeviceAttributeMultiprocessorCount cudaDevAttrMultiProcessorCount
#define hipDeviceAttributeMaxThreadsPerMultiProcessor cudaDevAttrMaxThreadsPerMultiProcessor
#define hipDeviceGetDefaultMemPool cudaDeviceGetDefaultMemPool
#define hipStreamSynchronize cudaStreamSynchronize
#define hipMalloc cudaMalloc
#define hipFree cudaFree
#define hipFreeAsync cudaFreeAsync
#define hipMallocFromPoolAsync cudaMallocFromPoolAsync
#define hipMemsetAsync cudaMemsetAsync
#define hipMemcpy cudaMemcpy
#define hipMemcpyAsync cudaMemcpyAsync
#define hipMemcpyDefault cudaMemcpyDefault
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemPool_t cudaMemPool_t
#define hipMemPoolProps cudaMemPoolProps
#define hipMemPoolCreate cudaMemPoolCreate
#define hipMemPoolSetAttribute cudaMemPoolSetAttribute
#define hipMemPoolAttrReleaseThreshold cudaMemPoolAttrReleaseThreshold
#define hipMemAllocationTypePinned cudaMemAllocationTypePinned
#define hipMemLocationTypeDevice cudaMemLocationTypeDevice
#define hipStreamCaptureMode cudaStreamCaptureMode
#define hipStreamCaptureModeRelaxed cudaStreamCaptureModeRelaxed
#define hipThreadExchangeStreamCaptureMode cudaThreadExchangeStreamCaptureMode
#define hipPointerAttributes cudaPointerAttributes
#define hipPointerGetAttributes cudaPointerGetAttributes
#define hipMemoryTypeManaged cudaMemoryTypeManaged
#define hipMemoryTypeDevice cudaMemoryTypeDevice
#define __real___hipPushCallConfiguration __real___cudaPushCallConfiguration
#define __wrap___hipPushCallConfiguration __wrap___cudaPushCallConfiguration
#define _Float16 __half

// Lanes run in step on AMD's cards. Here a team, which is a row of the block, must wait for itself.
__device__ inline unsigned team_lanes(unsigned width) {
  return width >= 32 ? ~0U : ((1U << width) - 1) << (threadIdx.y * width % 32);
}

#define __shfl(word, source, width) __shfl_sync(team_lanes(width), word, source, width)
#define __builtin_amdgcn_wave_barrier() __syncwarp(team_lanes(blockDim.x))
#define __builtin_amdgcn_fence(order, scope)
