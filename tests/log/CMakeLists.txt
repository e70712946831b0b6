warplog_add_suite(log cat.c damage.c decoder.c limit.c logfile.c merge.c numbers.c rings.c site.c)
target_link_libraries(test_log PRIVATE wl_test_support)
target_compile_definitions(test_log PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")

add_executable(log_writer writer.c)
target_link_libraries(log_writer PRIVATE warplog Threads::Threads)
warplog_add_suite(world numbers.c world.c)
target_link_libraries(test_world PRIVATE wl_test_support)
add_dependencies(test_world log_writer)

add_executable(make_fixture make_fixture.c)
target_link_libraries(make_fixture PRIVATE wl_test_support)
