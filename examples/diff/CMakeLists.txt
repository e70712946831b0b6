if(NOT WARPLOG_HAVE_CUDA)
  set_source_files_properties(horner.cu PROPERTIES LANGUAGE CXX)
endif()
add_executable(horner horner.cu)
target_link_libraries(horner PRIVATE warplog)
# Some host compilers fuse by default too.
target_compile_options(horner PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>-ffp-contract=off)
