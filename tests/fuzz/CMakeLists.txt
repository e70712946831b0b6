# Each NAME.c becomes fuzz_NAME. CTest runs it briefly, from the seeds in seeds/NAME and the words in
# NAME.dict where those exist. Without WARPLOG_FUZZ they are only compiled, so that they cannot rot.
set(WARPLOG_FUZZ_SECONDS 10 CACHE STRING "How long CTest runs each fuzzer")

file(GLOB sources CONFIGURE_DEPENDS *.c)
if(NOT WARPLOG_FUZZ)
  add_library(wl_fuzzers OBJECT ${sources})
  target_include_directories(wl_fuzzers PRIVATE ..)
  target_link_libraries(wl_fuzzers PRIVATE wl_core)
  return()
endif()

add_custom_target(fuzzers)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_include_directories(fuzz_${name} PRIVATE ..)
  target_link_libraries(fuzz_${name} PRIVATE wl_core m -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})

  set(inputs ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
  file(MAKE_DIRECTORY ${inputs})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
    list(APPEND inputs ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  endif()
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
    list(APPEND inputs -dict=${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
  endif()
  add_test(NAME fuzz_${name}
           COMMAND fuzz_${name} -seed=1 -max_total_time=${WARPLOG_FUZZ_SECONDS} -timeout=20 -close_fd_mask=3 ${inputs})
  set_tests_properties(fuzz_${name} PROPERTIES LABELS fuzz)
endforeach()
