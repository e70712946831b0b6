warplog_add_suite(text sample.c glibc.c formats.c messages.c lines.c pipeline.c)
target_link_libraries(test_text PRIVATE wl_test_support)
