# wl_core is what the library and the command share. host/live/ and host/cuda/ are the library's alone.
file(GLOB core_sources CONFIGURE_DEPENDS base/*.c os/*.c settings/*.c log/*.c ring/*.c text/*.c console/*.c)
add_library(wl_core STATIC ${core_sources})
target_include_directories(wl_core PUBLIC . ../include ../device)
target_include_directories(wl_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(wl_core PUBLIC _GNU_SOURCE WL_VERSION="${PROJECT_VERSION}")
target_compile_options(wl_core PRIVATE -fno-semantic-interposition)
target_link_libraries(wl_core PUBLIC Threads::Threads)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(base/hash_avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-O3")
endif()

# The clock kernel is embedded as text, and with nvcc as machine code too, which loads without a compilation.
set(clock_text ${CMAKE_CURRENT_SOURCE_DIR}/cuda/clock.ptx)
set(clock_code ${clock_text})
if(WARPLOG_HAVE_CUDA)
  set(clock_code ${CMAKE_CURRENT_BINARY_DIR}/clock.fatbin)
  add_custom_command(OUTPUT ${clock_code} DEPENDS ${clock_text}
    COMMAND ${CMAKE_CUDA_COMPILER} -fatbin -arch=all-major -Wno-deprecated-gpu-targets ${clock_text} -o ${clock_code})
endif()
set_source_files_properties(cuda/clock.c PROPERTIES OBJECT_DEPENDS "${clock_text};${clock_code}"
  COMPILE_DEFINITIONS "WL_CLOCK_TEXT=\"${clock_text}\";WL_CLOCK_CODE=\"${clock_code}\"")

file(GLOB library_sources CONFIGURE_DEPENDS live/*.c cuda/*.c)
add_library(warplog SHARED ${library_sources})
add_library(warplog::warplog ALIAS warplog)
set_target_properties(warplog PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(warplog INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/device>)
target_compile_options(warplog PRIVATE -fno-semantic-interposition)
target_link_libraries(warplog PRIVATE wl_core ${CMAKE_DL_LIBS})
# nodelete: its threads and exit handlers outlive whichever object loaded it.
target_link_options(warplog PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
