set(source ${PROJECT_SOURCE_DIR}/src)
set(mock_dir ${CMAKE_CURRENT_BINARY_DIR}/mock)

add_library(mock_driver SHARED mock/driver.c)
target_include_directories(mock_driver PUBLIC ${source})
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${mock_dir})
add_custom_command(TARGET mock_driver POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 ${mock_dir}/libcupti.so.13)

warplog_add_suite(run command.c flight.c recorder.c ${source}/launches.c ${source}/map.c ${source}/recorder/index.c
  ${source}/recorder/names.c)
target_include_directories(test_run PRIVATE ${source})
target_compile_definitions(test_run PRIVATE WL_MOCK_DIR="${mock_dir}")
target_link_libraries(test_run PRIVATE wl_test_support stdc++)
add_dependencies(test_run warplog_recorder warplog_probe)

foreach(program mock_program mock_program_unoptimised mock_program_stripped)
  add_executable(${program} mock/program.cpp)
  target_link_libraries(${program} PRIVATE mock_driver warplog)
  add_dependencies(test_run ${program})
endforeach()
target_compile_options(mock_program PRIVATE -g -O2)
target_compile_options(mock_program_unoptimised PRIVATE -g -O0)
target_link_options(mock_program_stripped PRIVATE -s)

if(WARPLOG_HAVE_CUDA)
  add_subdirectory(gpu)
endif()
