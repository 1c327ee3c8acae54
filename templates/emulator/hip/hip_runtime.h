// The part of HIP that emitted files use, by way of the emulator's CUDA names.
#pragma once

#include "../cuda_runtime.h"

using hipError_t = cudaError_t;
using hipStream_t = cudaStream_t;
constexpr hipError_t hipSuccess = cudaSuccess;
constexpr hipError_t hipErrorAssert = cudaErrorAssert;
constexpr hipError_t hipErrorNotSupported = cudaErrorNotSupported;
constexpr auto hipDeviceAttributeMultiprocessorCount = cudaDevAttrMultiProcessorCount;
constexpr auto hipDeviceAttributeMaxThreadsPerMultiProcessor =
    cudaDevAttrMaxThreadsPerMultiProcessor;
constexpr auto hipPeekAtLastError = cudaPeekAtLastError;
constexpr auto hipGetDevice = cudaGetDevice;
constexpr auto hipDeviceGetAttribute = cudaDeviceGetAttribute;

extern "C" __attribute__((used)) inline hipError_t hipGetLastError() { return cudaGetLastError(); }
