# Link wl_test_support for "support/builder.h" and "support/command.h".
add_library(wl_test_support STATIC builder.c command.c)
target_include_directories(wl_test_support PUBLIC ..)
target_link_libraries(wl_test_support PUBLIC wl_core)
if(TARGET warplog_command)
  add_dependencies(wl_test_support warplog_command)
endif()

# Link wl_test_session for "support/session.h" and "support/ledger.h", and the library itself.
add_library(wl_test_session STATIC ledger.c session.c)
target_link_libraries(wl_test_session PUBLIC wl_test_support warplog PkgConfig::CRITERION)
