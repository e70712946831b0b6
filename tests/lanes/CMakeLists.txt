# The mock is kept out of lib/, where programs that want the real driver would find it.
add_library(wl_mock_driver SHARED driver.c warps.c)
set_target_properties(wl_mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(wl_mock_driver PRIVATE .. ${PROJECT_SOURCE_DIR}/host)
target_compile_definitions(wl_mock_driver PRIVATE _GNU_SOURCE)
target_link_libraries(wl_mock_driver PRIVATE warplog Threads::Threads)

warplog_add_suite(lanes kernels.cpp samples.cpp rig.c delivery.c overflow.c failures.c deaths.c damage.c life.c
  choices.c)
target_link_libraries(test_lanes PRIVATE wl_mock_driver wl_test_session)
# Inline functions of one name do one thing here and another in samples.cpp, so the namespace is renamed.
set_source_files_properties(kernels.cpp PROPERTIES
  COMPILE_DEFINITIONS "WL_PRIMITIVES=\"lanes/primitives.h\";warplog_v1=warplog_lanes")
