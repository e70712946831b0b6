# gather_mex.mex for Octave, with the kernel body on the CPU. docs/integrations.md has the commands for a GPU.
set_source_files_properties(gather.cu PROPERTIES LANGUAGE CXX)
add_library(gather_cpu OBJECT gather.cu)
target_link_libraries(gather_cpu PUBLIC warplog)
target_include_directories(gather_cpu PUBLIC .)

find_program(MKOCTFILE mkoctfile)
if(MKOCTFILE AND NOT WARPLOG_SANITIZE)
  execute_process(COMMAND ${MKOCTFILE} --print OCTINCLUDEDIR OUTPUT_VARIABLE octave_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_library(gather_gateway OBJECT gather_mex.c)
  target_include_directories(gather_gateway SYSTEM PRIVATE ${octave_headers})
  add_custom_command(
    OUTPUT gather_mex.mex
    COMMAND ${MKOCTFILE} --mex -o gather_mex.mex $<TARGET_OBJECTS:gather_gateway> $<TARGET_OBJECTS:gather_cpu>
            -L$<TARGET_FILE_DIR:warplog> -lwarplog -Wl,-rpath,$<TARGET_FILE_DIR:warplog>
    DEPENDS $<TARGET_OBJECTS:gather_gateway> $<TARGET_OBJECTS:gather_cpu> gather_gateway gather_cpu warplog)
  add_custom_target(gather_mex ALL DEPENDS gather_mex.mex)
endif()
