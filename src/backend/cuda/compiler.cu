#include "backend/cuda/compiler.h"

#include "backend/code_cache.h"
#include "device/runtime.h"
#include <cstdio>
#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>

#define NVRTC_CALLS(X)                                                                                       \
  X(nvrtcCreateProgram)                                                                                      \
  X(nvrtcCompileProgram)                                                                                     \
  X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcDestroyProgram)
#define DRIVER_CALLS(X)                                                                                      \
  X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuFuncSetAttribute) X(cuLaunchKernelEx)
#define MEMBER(name) decltype(&::name) name;
#define FIND(name) &&(calls->name = reinterpret_cast<decltype(&::name)>(dlsym(module, #name)))

namespace {

struct nvrtc {
  NVRTC_CALLS(MEMBER)
};
struct driver {
  DRIVER_CALLS(MEMBER)
};

struct compiled {
  wh_sized_kernel kernel;
  CUmodule module;
  CUfunction function; // null if it could not be made
  compiled *older;
};

} // namespace

struct wh_compiled_kernels {
  wh_pool pool;
  driver calls;
  int capability, most_shared;
  bool has_announced, has_failed;
  compiled *newest;
};

namespace {

bool load(nvrtc *calls) {
  char name[32];
  snprintf(name, sizeof name, "libnvrtc.so.%d", CUDART_VERSION / 1000);
  void *module = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  return module NVRTC_CALLS(FIND);
}

bool load(driver *calls) {
  void *module = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return module DRIVER_CALLS(FIND);
}

// As `sized` in run_elements.cuh.
const char entry[] = R"(#include "set"
extern "C" __global__ void __launch_bounds__(%d, %d) entry(const __grid_constant__ %s_kernel::args a,
                                                           const __grid_constant__ basis_copy<%d, %d> basis) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;" ::: "memory");
#endif
  run_sized<%s_kernel>(a, basis);
})";

whorl_status compile(const nvrtc &calls, nvrtcProgram program, const char *target, uint64_t key,
                     wh_pool *pool, void **code) {
  const char *options[] = {target, "-std=c++17", "-default-device"};
  const bool worked = calls.nvrtcCompileProgram(program, 3, options) == NVRTC_SUCCESS;
  size_t size = 0;
  (worked ? calls.nvrtcGetCUBINSize : calls.nvrtcGetProgramLogSize)(program, &size);
  char *result = static_cast<char *>(wh_pool_host(pool, size + 1, 1, "compiled kernel"));
  WH_CHECK(pool->status);
  (worked ? calls.nvrtcGetCUBIN : calls.nvrtcGetProgramLog)(program, result);
  *code = result;
  if (worked) wh_keep_code(key, result, size);
  return worked ? WHORL_OK : wh_fail(pool->ctx, WHORL_ERR_DEVICE, "NVRTC failed: %s", result);
}

whorl_status make(wh_compiled_kernels *all, wh_pool *scratch, compiled *c) {
  whorl_context *ctx = all->pool.ctx;
  const wh_sized_kernel &k = c->kernel;
  if (k.shared_bytes > all->most_shared)
    return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "it needs %d kB of shared memory, and the GPU has %d",
                   k.shared_bytes >> 10, all->most_shared >> 10);
  if (!load(&all->calls)) return wh_fail(ctx, WHORL_ERR_UNSUPPORTED, "%s", dlerror());
  if (!all->has_announced)
    wh_info(ctx, "Compiling kernels for this order, unless an earlier run has left them");
  all->has_announced = true;
  void *code;
  WH_CHECK(wh_compile_kernel(scratch, &k, all->capability, &code));
  CUfunction function;
  CUresult result = all->calls.cuModuleLoadData(&c->module, code);
  if (!result) result = all->calls.cuModuleGetFunction(&function, c->module, "entry");
  if (!result)
    result = all->calls.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                           k.shared_bytes);
  if (result) return wh_fail(ctx, WHORL_ERR_DEVICE, "the driver refuses it with error %d", int(result));
  c->function = function;
  return WHORL_OK;
}

void release(wh_compiled_kernels *all) {
  for (const compiled *c = all->newest; c; c = c->older)
    if (c->module) all->calls.cuModuleUnload(c->module);
  wh_pool_free(&all->pool);
}

wh_compiled_kernels *kernels_of(whorl_context *ctx) {
  wh_device *device = ctx->device;
  if (device->compiled) return device->compiled;
  wh_pool pool = {ctx, WHORL_OK, nullptr};
  auto *all = static_cast<wh_compiled_kernels *>(
      wh_pool_host(&pool, 1, sizeof(wh_compiled_kernels), "compiled kernels"));
  if (!all) return nullptr;
  int major = 0, minor = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device->number);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device->number);
  cudaDeviceGetAttribute(&all->most_shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, device->number);
  all->pool = pool;
  all->capability = 10 * major + minor;
  device->release_compiled = release;
  return device->compiled = all;
}

// The search is short, since a run has a few dozen.
const compiled *find(wh_compiled_kernels *all, const wh_sized_kernel &k) {
  for (const compiled *c = all->newest; c; c = c->older)
    if (c->kernel.source == k.source && c->kernel.name == k.name && c->kernel.nq == k.nq &&
        c->kernel.m == k.m)
      return c;
  whorl_context *ctx = all->pool.ctx;
  auto *c = static_cast<compiled *>(wh_pool_host(&all->pool, 1, sizeof(compiled), "compiled kernel"));
  if (!c) return nullptr;
  *c = {k, nullptr, nullptr, all->newest};
  wh_pool scratch = {ctx, WHORL_OK, nullptr};
  wh_bound_runtime(ctx);
  if (make(all, &scratch, c) != WHORL_OK && !all->has_failed) {
    wh_info(ctx, "The kernel %s for order %d is a general one, which is several times slower: %s", k.name,
            k.nq - 1, whorl_last_error(ctx));
    all->has_failed = true;
  }
  wh_pool_free(&scratch);
  return all->newest = c;
}

} // namespace

whorl_status wh_compile_kernel(wh_pool *pool, const wh_sized_kernel *k, int capability, void **code) {
  char text[sizeof entry + 128], target[32];
  snprintf(target, sizeof target, "-arch=sm_%d", capability);
  snprintf(text, sizeof text, entry, k->threads, k->blocks_per_multiprocessor, k->name, k->nq, k->m, k->name);
  const uint64_t key = wh_code_key(wh_code_key(wh_code_key(CUDART_VERSION, k->source), text), target);
  *code = wh_find_code(pool, key);
  if (*code) return WHORL_OK;
  nvrtc calls;
  if (!load(&calls))
    return wh_fail(pool->ctx, WHORL_ERR_UNSUPPORTED, "a fast one needs NVRTC (%s)", dlerror());
  const char *header = "set";
  nvrtcProgram program;
  if (calls.nvrtcCreateProgram(&program, text, k->name, 1, &k->source, &header) != NVRTC_SUCCESS)
    return wh_fail(pool->ctx, WHORL_ERR_MEMORY, "NVRTC does not start");
  const whorl_status st = compile(calls, program, target, key, pool, code);
  calls.nvrtcDestroyProgram(&program);
  return st;
}

bool wh_launch_compiled(whorl_stream *stream, const wh_sized_kernel *kernel, int blocks,
                        const void *arguments, const void *basis) {
  if (stream->ctx->device->takes_general_kernels) return false;
  wh_compiled_kernels *all = kernels_of(stream->ctx);
  const compiled *c = all ? find(all, *kernel) : nullptr;
  if (!c) wh_stream_note(stream, WHORL_ERR_MEMORY);
  if (!c || !c->function) return false;
  CUlaunchAttribute early = {};
  early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  early.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig config = {unsigned(blocks),
                                 1,
                                 1,
                                 unsigned(kernel->threads),
                                 1,
                                 1,
                                 unsigned(kernel->shared_bytes),
                                 static_cast<CUstream>(stream->native),
                                 &early,
                                 all->capability >= 90};
  void *parameters[] = {const_cast<void *>(arguments), const_cast<void *>(basis)};
  if (const CUresult result = all->calls.cuLaunchKernelEx(&config, c->function, parameters, nullptr))
    wh_stream_note(stream, wh_fail(stream->ctx, WHORL_ERR_DEVICE, "the kernel %s failed with error %d",
                                   kernel->name, int(result)));
  return true;
}
