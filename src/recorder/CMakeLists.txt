# libdw and CUPTI are loaded at run time, so that the program still runs where they are missing.
find_path(LIBDW_INCLUDE_DIR elfutils/libdwfl.h)
file(GLOB sources CONFIGURE_DEPENDS *.c)
if(NOT LIBDW_INCLUDE_DIR)
  message(STATUS "No elfutils headers (Debian: libdw-dev): `warplog run` will find host lines with addr2line")
endif()

add_library(warplog_recorder MODULE ${sources} ../map.c)
target_include_directories(warplog_recorder PRIVATE ..)
if(LIBDW_INCLUDE_DIR)
  target_include_directories(warplog_recorder SYSTEM PRIVATE ${LIBDW_INCLUDE_DIR})
  target_compile_definitions(warplog_recorder PRIVATE WL_HAVE_LIBDW)
endif()
target_link_libraries(warplog_recorder PRIVATE warplog wl_core stdc++ ${CMAKE_DL_LIBS})
target_link_options(warplog_recorder PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
set_target_properties(warplog_recorder PROPERTIES
  OUTPUT_NAME warplog-recorder
  C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warplog
  INSTALL_RPATH $ORIGIN/..)
install(TARGETS warplog_recorder LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/warplog)
