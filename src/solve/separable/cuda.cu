#include "solve/separable/kernel_point.h"

#include <cublas_v2.h>
#include <dlfcn.h>
#include <stdio.h>

/* A block covers several rows of an element, whose nodes share cache lines. */
enum { WIDTH = 32, HEIGHT = 8 };

typedef struct {
  cublasHandle_t handle;
  void *workspace; /* ours, so that cuBLAS adds no allocation to a graph */
  decltype(&cublasCreate_v2) create;
  decltype(&cublasDestroy_v2) destroy;
  decltype(&cublasSetStream_v2) set_stream;
  decltype(&cublasSetWorkspace_v2) set_workspace;
  decltype(&cublasSgemmStridedBatched) multiply;
  decltype(&cublasSgemm_v2) multiply_floats;
  decltype(&cublasDgemm_v2) multiply_doubles;
} cublas;

template <typename Function> static bool find(void *module, const char *name, Function *out) {
  *out = reinterpret_cast<Function>(dlsym(module, name));
  return *out != nullptr;
}

static whorl_status check(whorl_context *ctx, cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return WHORL_OK;
  return wh_fail(ctx, WHORL_ERR_DEVICE, "cuBLAS failed with status %d", (int)status);
}

static cublasStatus_t bind(const cublas *c, whorl_stream *stream) {
  const cublasStatus_t status =
      c->set_stream(c->handle, (cudaStream_t)stream->native); /* forgets the work space */
  return status == CUBLAS_STATUS_SUCCESS ? c->set_workspace(c->handle, c->workspace, WH_CUBLAS_WORKSPACE)
                                         : status;
}

template <typename Real, typename Gemm>
static cublasStatus_t multiply_line(const cublas *c, Gemm gemm, const wh_line_transform *t) {
  const Real one = 1, zero = 0, *basis = static_cast<const Real *>(t->basis);
  Real *values = static_cast<Real *>(t->values), *amplitudes = static_cast<Real *>(t->amplitudes);
  return t->backwards ? gemm(c->handle, CUBLAS_OP_T, CUBLAS_OP_N, t->points, t->modes, t->modes, &one,
                             amplitudes, t->width, basis, t->width, &zero, values, t->stride)
                      : gemm(c->handle, CUBLAS_OP_N, CUBLAS_OP_T, t->modes, t->points, t->modes, &one, basis,
                             t->width, values, t->stride, &zero, amplitudes, t->width);
}

static void transform_line(whorl_stream *stream, void *library, const wh_line_transform *t) {
  const cublas *c = static_cast<const cublas *>(library);
  if (t->points == 0) return;
  cublasStatus_t status = bind(c, stream);
  if (status == CUBLAS_STATUS_SUCCESS)
    status = t->type == WHORL_FLOAT32 ? multiply_line<float>(c, c->multiply_floats, t)
                                      : multiply_line<double>(c, c->multiply_doubles, t);
  wh_stream_note(stream, check(stream->ctx, status));
}

static void transform(whorl_stream *stream, void *library, const wh_transform *t) {
  const cublas *c = static_cast<const cublas *>(library);
  const int size = t->axis.size, blocks = t->axis.blocks, lines = t->lines;
  const long long basis_stride = (long long)size * size, mode_stride = (long long)size * lines;
  const float one = 1, zero = 0;
  cublasStatus_t status = bind(c, stream);
  if (status == CUBLAS_STATUS_SUCCESS)
    status =
        t->backwards
            ? c->multiply(c->handle, CUBLAS_OP_N, CUBLAS_OP_T, size, lines, size, &one, t->axis.basis, size,
                          basis_stride, t->in, lines, mode_stride, &zero, t->out, blocks * size, size, blocks)
            : c->multiply(c->handle, CUBLAS_OP_T, CUBLAS_OP_N, lines, size, size, &one, t->in, blocks * size,
                          size, t->axis.basis, size, basis_stride, &zero, t->out, lines, mode_stride, blocks);
  wh_stream_note(stream, check(stream->ctx, status));
}

/* cuBLAS finishes starting up in its first product, which should not be part of a graph. */
static whorl_status warm_up(whorl_context *ctx, cublas *c) {
  enum { SIZE = WH_BLOCK_UNIT };
  float *scratch = static_cast<float *>(c->workspace);
  wh_transform t = {};
  t.axis.blocks = 1;
  t.axis.size = t.lines = SIZE;
  t.axis.basis = t.in = scratch;
  t.out = scratch + SIZE * SIZE;
  transform(ctx->stream, c, &t);
  return whorl_stream_synchronize(ctx->stream);
}

/* The module stays loaded. Its default mathematics is true FP32. */
static whorl_status open_library(wh_pool *pool, void **library) {
  cublas *c = static_cast<cublas *>(wh_pool_host(pool, 1, sizeof *c, "cuBLAS"));
  WH_CHECK(pool->status);
  char name[32];
  snprintf(name, sizeof name, "libcublas.so.%d", CUBLAS_VER_MAJOR);
  void *module = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  if (!module || !find(module, "cublasCreate_v2", &c->create) ||
      !find(module, "cublasDestroy_v2", &c->destroy) || !find(module, "cublasSetStream_v2", &c->set_stream) ||
      !find(module, "cublasSetWorkspace_v2", &c->set_workspace) ||
      !find(module, "cublasSgemmStridedBatched", &c->multiply) ||
      !find(module, "cublasSgemm_v2", &c->multiply_floats) ||
      !find(module, "cublasDgemm_v2", &c->multiply_doubles))
    return wh_fail(pool->ctx, WHORL_ERR_UNSUPPORTED, "the direct solver needs cuBLAS (%s)", dlerror());
  c->workspace = wh_pool_device(pool, WH_CUBLAS_WORKSPACE, 1, "cuBLAS work space");
  WH_CHECK(pool->status);
  WH_CHECK(check(pool->ctx, c->create(&c->handle)));
  *library = c;
  return warm_up(pool->ctx, c);
}

static void close_library(void *library) {
  const cublas *c = static_cast<const cublas *>(library);
  if (c) c->destroy(c->handle);
}

static dim3 grid_of(int nx, int ny, int nz) {
  return dim3((nx + WIDTH - 1) / WIDTH, (ny + HEIGHT - 1) / HEIGHT, nz);
}

template <bool unfold>
static __global__ void __launch_bounds__(WIDTH *HEIGHT)
    fold_kernel(const __grid_constant__ wh_fold f, const float *__restrict__ in, float *__restrict__ out) {
  const int i = blockIdx.x * WIDTH + threadIdx.x, j = blockIdx.y * HEIGHT + threadIdx.y;
  if (i < f.axis[0].size && j < f.axis[1].size) fold_point(&f, unfold, i, j, blockIdx.z, in, out);
}

template <bool unfold> static void fold(whorl_stream *stream, const wh_fold *f, const float *in, float *out) {
  const dim3 grid = grid_of(f->axis[0].size, f->axis[1].size, f->axis[2].size);
  fold_kernel<unfold><<<grid, dim3(WIDTH, HEIGHT), 0, (cudaStream_t)stream->native>>>(*f, in, out);
  wh_stream_launched(stream, unfold ? "unfold" : "fold");
}

/* A thread takes four values of a line, which has `quads` such groups. */
static __global__ void __launch_bounds__(WIDTH *HEIGHT)
    divide_kernel(const __grid_constant__ wh_fold f, int quads, int ny, const double *coefficient,
                  float4 *modes) {
  const unsigned quad = blockIdx.x * WIDTH + threadIdx.x, fields = f.fields;
  const int y = blockIdx.y * HEIGHT + threadIdx.y, z = blockIdx.z;
  if (quad >= quads || y >= ny) return;
  float4 *at = modes + ((size_t)z * ny + y) * quads + quad;
  const float stiffness = (float)coefficient[0], mass = (float)coefficient[1];
  float4 v = *at;
  v.x *= mode_factor(&f, (4 * quad) / fields, y, z, stiffness, mass);
  v.y *= mode_factor(&f, (4 * quad + 1) / fields, y, z, stiffness, mass);
  v.z *= mode_factor(&f, (4 * quad + 2) / fields, y, z, stiffness, mass);
  v.w *= mode_factor(&f, (4 * quad + 3) / fields, y, z, stiffness, mass);
  *at = v;
}

static void divide(whorl_stream *stream, const wh_fold *f, const double *coefficient, float *modes) {
  const wh_fold_axis *a = f->axis;
  const int quads = a[0].blocks * a[0].size / 4 * f->fields, ny = a[1].blocks * a[1].size;
  divide_kernel<<<grid_of(quads, ny, a[2].blocks * a[2].size), dim3(WIDTH, HEIGHT), 0,
                  (cudaStream_t)stream->native>>>(*f, quads, ny, coefficient,
                                                  reinterpret_cast<float4 *>(modes));
  wh_stream_launched(stream, "divide modes");
}

const wh_direct_kernels wh_direct_cuda = {open_library, close_library, fold<false>,   fold<true>,
                                          transform,    divide,        transform_line};
