# Each NAME.c, and with CUDA each NAME.cu, becomes bench_NAME. CTest does not run them.
file(GLOB sources CONFIGURE_DEPENDS *.c)
if(WARPLOG_HAVE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS *.cu)
endif()

add_custom_target(benchmarks)
foreach(source IN LISTS sources cuda_sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE wl_core wl_test_support $<TARGET_NAME_IF_EXISTS:warplog> m)
  add_dependencies(benchmarks bench_${name})
endforeach()

if(WARPLOG_HAVE_CUDA)
  add_executable(bench_gpu gpu/main.cu gpu/harness.cu gpu/rates.cu gpu/delays.cu gpu/overheads.cu)
  target_link_libraries(bench_gpu PRIVATE wl_core warplog)
  add_dependencies(benchmarks bench_gpu)
endif()
