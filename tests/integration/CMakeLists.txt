set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(command $<TARGET_FILE:warplog_command>)

add_library(gather_module MODULE)
target_link_libraries(gather_module PRIVATE gather_cpu)
add_executable(reload reload.c)
target_include_directories(reload PRIVATE ${PROJECT_SOURCE_DIR}/examples/mex)
target_link_libraries(reload PRIVATE ${CMAKE_DL_LIBS})
warplog_add_script(reload ${here}/reload.sh ${command} $<TARGET_FILE:reload> $<TARGET_FILE:gather_module>)

warplog_add_script(diff_example ${here}/diff.sh ${command} $<TARGET_FILE:horner> fused)

# Interpreters and launchers are not built with the sanitizers, and cannot load a library that is.
if(WARPLOG_SANITIZE)
  return()
endif()

warplog_add_script(octave ${here}/octave.sh ${command} ${PROJECT_BINARY_DIR}/examples/mex)

add_library(speaker MODULE speaker.c)
target_link_libraries(speaker PRIVATE warplog)
warplog_add_script(python python3 ${here}/python.py ${PROJECT_BINARY_DIR}/python $<TARGET_FILE:speaker>)

pkg_check_modules(OPEN_MPI QUIET IMPORTED_TARGET ompi-c)
if(OPEN_MPI_FOUND)
  add_executable(ranks ranks.c)
  target_link_libraries(ranks PRIVATE warplog PkgConfig::OPEN_MPI)
  set(ranks $<TARGET_FILE:ranks>)
endif()
warplog_add_script(mpi ${here}/mpi.sh ${command} ${ranks})

warplog_add_script(gpu_integrations ${here}/gpu.sh ${PROJECT_BINARY_DIR})
set_tests_properties(gpu_integrations PROPERTIES LABELS gpu RUN_SERIAL ON)
