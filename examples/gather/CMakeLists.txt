if(WARPLOG_HAVE_CUDA)
  add_executable(gather gather.cu)
  target_link_libraries(gather PRIVATE warplog::warplog)
endif()
