file(GLOB command_sources CONFIGURE_DEPENDS *.c)
add_executable(warplog_command ${command_sources})
set_target_properties(warplog_command PROPERTIES OUTPUT_NAME warplog)
target_link_libraries(warplog_command PRIVATE wl_core m)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/recorder/CMakeLists.txt)
  add_subdirectory(recorder)
endif()
