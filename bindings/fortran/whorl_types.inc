! The constants and the types of the module whorl.

! Constants

integer(c_int32_t), parameter, public :: &
  WHORL_VERSION_MAJOR = 1, WHORL_VERSION_MINOR = 1, WHORL_VERSION_PATCH = 0
integer(c_int32_t), parameter, public :: &
  WHORL_OK = 0, WHORL_ERR_ARGUMENT = 1, WHORL_ERR_MEMORY = 2, WHORL_ERR_DEVICE = 3, &
  WHORL_ERR_INPUT = 4, WHORL_ERR_IO = 5, WHORL_ERR_UNSUPPORTED = 6, WHORL_ERR_DIVERGED = 7, &
  WHORL_ERR_COMMUNICATION = 8
integer(c_int32_t), parameter, public :: &
  WHORL_BACKEND_AUTO = 0, WHORL_BACKEND_CPU = 1, WHORL_BACKEND_CUDA = 2
integer(c_int32_t), parameter, public :: &
  WHORL_TRANSPORT_AUTO = 0, WHORL_TRANSPORT_MPI = 1, WHORL_TRANSPORT_GPU_MPI = 2, &
  WHORL_TRANSPORT_NCCL = 3, WHORL_TRANSPORT_NVSHMEM = 4
integer(c_int32_t), parameter, public :: &
  WHORL_FLOAT64 = 0, WHORL_FLOAT32 = 1, WHORL_INT32 = 2, WHORL_INT64 = 3
integer(c_int32_t), parameter, public :: &
  WHORL_LOG_ERROR = 0, WHORL_LOG_WARNING = 1, WHORL_LOG_INFO = 2
integer(c_int32_t), parameter, public :: &
  WHORL_DEVICE_HOST = -1
integer(c_int32_t), parameter, public :: &
  WHORL_CUDA_DRIVER = 0, WHORL_CUDA_RUNTIME = 1, WHORL_CUDA_COMPILER = 2
integer(c_int32_t), parameter, public :: &
  WHORL_MEMORY_DEVICE = 0, WHORL_MEMORY_PINNED = 1, WHORL_MEMORY_MANAGED = 2
integer(c_int32_t), parameter, public :: &
  WHORL_PRIORITY_NORMAL = 0, WHORL_PRIORITY_HIGH = 1
integer(c_int32_t), parameter, public :: &
  WHORL_OP_ADD = 0, WHORL_OP_MUL = 1, WHORL_OP_MIN = 2, WHORL_OP_MAX = 3
integer(c_int32_t), parameter, public :: &
  WHORL_POINT_INSIDE = 0, WHORL_POINT_BOUNDARY = 1, WHORL_POINT_OUTSIDE = 2

! Handles. Each of the first five goes to C as the pointer that it holds.

type, bind(c), public :: whorl_context
  type(c_ptr) :: handle = c_null_ptr
end type
type, bind(c), public :: whorl_stream
  type(c_ptr) :: handle = c_null_ptr
end type
type, bind(c), public :: whorl_event
  type(c_ptr) :: handle = c_null_ptr
end type
type, bind(c), public :: whorl_gs
  type(c_ptr) :: handle = c_null_ptr
end type
type, bind(c), public :: whorl_locator
  type(c_ptr) :: handle = c_null_ptr
end type
type, public :: whorl_points
  type(c_ptr) :: handle = c_null_ptr
  integer(c_int32_t), private :: count = 0
end type

! The standard makes this the same type as that of mpi_f08, so the module needs no module of MPI.
type, bind(c) :: MPI_Comm
  integer(c_int) :: MPI_VAL
end type

! Structs. A type cannot ask for its own size, so each is written out. They hold for pointers of 64 bits, and
! with others this kind does not exist.

integer, parameter :: size_kind = merge(c_size_t, -1, c_intptr_t == c_int64_t)

type, bind(c), public :: whorl_context_options
  integer(c_size_t) :: size = 40_size_kind
  integer(c_int32_t) :: backend = WHORL_BACKEND_AUTO, transport = WHORL_TRANSPORT_AUTO
  type(c_funptr) :: log = c_null_funptr ! to a whorl_log_function
  type(c_ptr) :: log_user = c_null_ptr, device = c_null_ptr
end type

type, bind(c), public :: whorl_device_info
  integer(c_size_t) :: size = 296
  character(kind=c_char) :: name(256) = c_null_char ! for whorl_string
  integer(c_size_t) :: memory_bytes = 0, cache_bytes = 0
  integer(c_int32_t) :: processors = 0, major = 0, minor = 0
end type

type, bind(c), public :: whorl_gs_options
  integer(c_size_t) :: size = 16
  integer(c_int32_t) :: max_fields = 0, assembled = 0
end type

type, bind(c), public :: whorl_gs_data
  integer(c_size_t) :: size = 40
  type(c_ptr) :: values = c_null_ptr ! values(stride, fields)
  integer(c_size_t) :: stride = 0
  integer(c_int32_t) :: fields = 0, type = WHORL_FLOAT64, op = WHORL_OP_ADD, transpose = 0
end type

type, bind(c), public :: whorl_tensor_data
  integer(c_size_t) :: size = 64
  integer(c_int32_t) :: type = WHORL_FLOAT64, elements = 0, from = 0, to = 0
  type(c_ptr) :: a = c_null_ptr, b = c_null_ptr, c = c_null_ptr ! a(from, to): the transpose of the matrix
  type(c_ptr) :: u = c_null_ptr, v = c_null_ptr ! u(from, from, from, elements), v(to, to, to, elements)
end type

type, bind(c), public :: whorl_locator_mesh
  integer(c_size_t) :: size = 48
  integer(c_int32_t) :: elements = 0, order = 0
  type(c_ptr) :: x = c_null_ptr, y = c_null_ptr, z = c_null_ptr ! x(0:order, 0:order, 0:order, elements)
  real(c_double) :: tolerance = 0
end type

type, bind(c), public :: whorl_points_query
  integer(c_size_t) :: size = 32
  integer(c_int32_t) :: count = 0
  type(c_ptr) :: position = c_null_ptr ! position(3, count)
  real(c_double) :: reach = 0
end type

type, bind(c), public :: whorl_location
  integer(c_int32_t) :: status = WHORL_POINT_OUTSIDE
  integer(c_int32_t) :: rank = -1, element = -1 ! both count from 0
  real(c_double) :: r(3) = 0, distance = 0
end type

type, bind(c), public :: whorl_points_data
  integer(c_size_t) :: size = 56
  integer(c_int32_t) :: type = WHORL_FLOAT64, fields = 0, order = 0
  type(c_ptr) :: u = c_null_ptr ! u(u_stride, fields)
  integer(c_size_t) :: u_stride = 0
  type(c_ptr) :: v = c_null_ptr ! v(v_stride, fields)
  integer(c_size_t) :: v_stride = 0
end type

abstract interface
  subroutine whorl_log_function(user, level, message) bind(c)
    import
    type(c_ptr), value :: user
    integer(c_int32_t), value :: level
    character(kind=c_char), intent(in) :: message(*) ! for whorl_string
  end subroutine
end interface
