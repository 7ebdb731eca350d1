# CUDA is used when nvcc is there, unless WHORL_CUDA is OFF.
find_program(WHORL_NVCC nvcc PATHS /usr/local/cuda/bin)
if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX} OR WHORL_NVCC)
  set(whorl_has_nvcc ON)
else()
  set(whorl_has_nvcc OFF)
endif()
option(WHORL_CUDA "Build the CUDA back end" ${whorl_has_nvcc})

if(WHORL_CUDA)
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Machine code for the H100, and PTX from which the driver builds for any other card since the A100.
    set(CMAKE_CUDA_ARCHITECTURES 80-virtual 90-real)
  endif()
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX} AND WHORL_NVCC)
    set(CMAKE_CUDA_COMPILER ${WHORL_NVCC})
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12.1 REQUIRED) # for kernel arguments of more than 4 kB
  set(CMAKE_CUDA_STANDARD 17)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra;$<$<BOOL:${WHORL_WERROR}>:-Werror=all-warnings>>")
endif()
