# Enables CUDA and sets WARPLOG_HAVE_CUDA, where there is an nvcc that the headers support.
include(CheckLanguage)

# Enabling the language here would leave a parent project that enables it later with no architectures.
if(NOT WARPLOG_CUDA OR NOT (PROJECT_IS_TOP_LEVEL OR CMAKE_CUDA_COMPILER_LOADED))
  return()
endif()

check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE) # look again next time
  return()
endif()

execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_says)
if(NOT nvcc_says MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
  message(WARNING "${CMAKE_CUDA_COMPILER} is not nvcc 12 or later, so nothing with kernels is built.")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
endif()
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(WARPLOG_HAVE_CUDA ON)
