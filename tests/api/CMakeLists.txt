add_library(api_plugin MODULE plugin.c)
add_executable(api_host host.c)
add_executable(api_unstarted unstarted.c)
set_target_properties(api_plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_include_directories(api_plugin PRIVATE ..)
target_include_directories(api_unstarted PRIVATE ..)
target_link_libraries(api_plugin PRIVATE warplog)
target_link_libraries(api_unstarted PRIVATE warplog)
target_link_libraries(api_host PRIVATE ${CMAKE_DL_LIBS})

warplog_add_suite(api crowd.c calls.c settings.c policies.c callback.c process.c interruptions.c)
target_link_libraries(test_api PRIVATE wl_test_session)
add_dependencies(test_api api_plugin api_host api_unstarted)

# Criterion does not run under ThreadSanitizer, so this one has a main of its own.
add_executable(test_threads stress.c)
target_link_libraries(test_threads PRIVATE wl_test_support warplog)
warplog_add_script(threads test_threads)
set_tests_properties(threads PROPERTIES LABELS threads)
