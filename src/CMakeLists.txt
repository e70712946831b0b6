file(GLOB command_sources CONFIGURE_DEPENDS *.c)
add_executable(warplog_command ${command_sources})
set_target_properties(warplog_command PROPERTIES OUTPUT_NAME warplog)
target_link_libraries(warplog_command PRIVATE wl_core m)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(run_setup.c PROPERTIES COMPILE_DEFINITIONS WL_BIN_TO_LIB="${bin_to_lib}")
set_source_files_properties(doctor.c PROPERTIES COMPILE_DEFINITIONS WL_BUILT_WITH_CUDA=$<BOOL:${WARPLOG_HAVE_CUDA}>)

add_subdirectory(recorder)
add_subdirectory(probe)
add_dependencies(warplog_command warplog_recorder warplog_probe)
