# A user's project, in the LANGUAGES given. It finds an installed warplog, or fetches one from GIT_URL.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES ${LANGUAGES})

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(warplog GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(warplog)
else()
  find_package(warplog 0.1 REQUIRED)
endif()

set(source_C main.c)
set(source_CXX main.cpp)
set(source_CUDA main.cu)
foreach(language IN LISTS LANGUAGES)
  add_executable(from_${language} ${source_${language}})
  target_link_libraries(from_${language} PRIVATE warplog::warplog)
endforeach()
