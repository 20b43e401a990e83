cmake_minimum_required(VERSION 3.22)
project(stagesim VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A deterministic simulator of Apache Spark's scheduling protocol")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(STAGESIM_TOOLS "Build the command-line programs" ${PROJECT_IS_TOP_LEVEL})
option(STAGESIM_TESTS "Build the tests" OFF)
option(STAGESIM_WERROR "Treat compiler warnings as errors" OFF)
option(STAGESIM_UNITY "Compile the hot folders as one translation unit each" ON)
set(STAGESIM_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

include(GNUInstallDirs)
include(tools/cmake/dependencies.cmake)
include(tools/cmake/targets.cmake)

add_subdirectory(sim)
if(STAGESIM_TOOLS)
  add_subdirectory(tools)
endif()
if(STAGESIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
