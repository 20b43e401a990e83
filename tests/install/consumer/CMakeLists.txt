# A separate project that uses the library: installed, or fetched from STAGESIM_GIT.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(STAGESIM_GIT)
  include(FetchContent)
  FetchContent_Declare(stagesim GIT_REPOSITORY ${STAGESIM_GIT} GIT_TAG ${STAGESIM_TAG})
  FetchContent_MakeAvailable(stagesim)
else()
  find_package(stagesim 0.1 REQUIRED)
endif()

add_executable(record record.cpp)
target_link_libraries(record PRIVATE stagesim::stagesim)
