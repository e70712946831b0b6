# wl_core is what the library and the command share. host/live/ and host/cuda/ are the library's alone.
file(GLOB core_sources CONFIGURE_DEPENDS base/*.c os/*.c settings/*.c log/*.c ring/*.c text/*.c console/*.c)
add_library(wl_core STATIC ${core_sources})
target_include_directories(wl_core PUBLIC . ../include ../device)
target_include_directories(wl_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(wl_core PUBLIC _GNU_SOURCE WL_VERSION="${PROJECT_VERSION}")
target_compile_options(wl_core PRIVATE -fno-semantic-interposition)
target_link_libraries(wl_core PUBLIC Threads::Threads)
