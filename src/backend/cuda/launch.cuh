// Launches that overlap. On cards that allow it, a kernel's blocks take their places while the last blocks of
// the kernel before still run, and wait there. That hides the few microseconds between two launches.
#ifndef WH_BACKEND_CUDA_LAUNCH_CUH
#define WH_BACKEND_CUDA_LAUNCH_CUH

#include "device/stream.h"

namespace {

__device__ __forceinline__ void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Before this, a kernel may touch nothing that another writes, and may write nothing.
__device__ __forceinline__ void wait_for_last_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// For a kernel that waits.
template <auto kernel, class... Arguments>
void launch_early(whorl_stream *stream, dim3 grid, dim3 block, size_t shared, const Arguments &...arguments) {
  static const bool waits = [] {
    cudaFuncAttributes compiled = {};
    return cudaFuncGetAttributes(&compiled, kernel) == cudaSuccess && compiled.ptxVersion >= 90;
  }();
  cudaLaunchAttribute early = {};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {grid,   block, shared, static_cast<cudaStream_t>(stream->native),
                                     &early, waits};
  if (shared > 48 << 10)
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(shared));
  cudaLaunchKernelEx(&config, kernel, arguments...);
}

} // namespace

#endif
