add_executable(dumper dumper.c dumping.c)
target_link_libraries(dumper PRIVATE warplog wl_mock_launch_driver Threads::Threads)
target_compile_options(dumper PRIVATE -g)
add_dependencies(dumper warplog_command)
add_executable(dumper_on_device dumper_on_device.c dumping.c)
target_link_libraries(dumper_on_device PRIVATE warplog wl_mock_gpu_driver)
add_executable(undumped undumped.c)
target_link_libraries(undumped PRIVATE warplog wl_mock_gpu_driver)

set(python python3 -B)
warplog_add_script(dump_reading ${python} ${CMAKE_CURRENT_SOURCE_DIR}/reading.py $<TARGET_FILE:warplog_command>)
warplog_add_script(dump_running ${python} ${CMAKE_CURRENT_SOURCE_DIR}/running.py $<TARGET_FILE:warplog_command>
  $<TARGET_FILE:dumper> $<TARGET_FILE:dumper_on_device> $<TARGET_FILE:undumped>)

if(WARPLOG_HAVE_CUDA)
  add_executable(dump_faults faults.cu)
  target_compile_options(dump_faults PRIVATE -g -lineinfo)
  warplog_add_script(snapshots_gpu ${python} ${CMAKE_CURRENT_SOURCE_DIR}/on_gpu.py $<TARGET_FILE:warplog_command>
    $<TARGET_FILE:dump_faults>)
else()
  warplog_add_script(snapshots_gpu sh -c "echo 'skipped: snapshots_gpu: this build has no nvcc' && exit 77")
endif()
set_tests_properties(snapshots_gpu PROPERTIES LABELS gpu RUN_SERIAL TRUE)
