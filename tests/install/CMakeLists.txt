# These build warplog afresh, so a sanitizer build would only repeat them.
if(NOT WARPLOG_SANITIZE)
  foreach(way IN ITEMS package fetch)
    warplog_add_script(install_${way} ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${way})
    set_tests_properties(install_${way} PROPERTIES LABELS install COST 60)
  endforeach()
endif()
