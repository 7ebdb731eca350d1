# A project in one LANGUAGE that takes Whorl: from the ARCHIVE if there is one, and else from an installation.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES ${LANGUAGE})

if(ARCHIVE)
  include(FetchContent)
  FetchContent_Declare(Whorl URL ${ARCHIVE})
  FetchContent_MakeAvailable(Whorl)
else()
  find_package(Whorl ${VERSION} REQUIRED)
endif()

set(C_source main.c)
set(CXX_source main.cpp)
set(Fortran_source main.f90)
add_executable(consumer ${${LANGUAGE}_source})
target_link_libraries(consumer PRIVATE Whorl::whorl)
