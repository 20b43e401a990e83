find_package(Catch2 REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_library(test_support STATIC support/main.cpp)
stagesim_configure(test_support)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/sim)
target_compile_definitions(test_support PUBLIC STAGESIM_CATCH_VERSION=${Catch2_VERSION_MAJOR})
# The library under test stays optimised; optimising the tests themselves only slows the build.
target_compile_options(test_support PUBLIC -O0)
target_link_libraries(test_support PUBLIC Catch2::Catch2 fmt::fmt)

add_library(random_scenario STATIC support/random_scenario.cpp)
stagesim_configure(random_scenario)
target_include_directories(random_scenario PUBLIC .)
target_compile_options(random_scenario PRIVATE -O0)
target_link_libraries(random_scenario PUBLIC stagesim::stagesim)

# One Catch2 program from the current folder. It runs in the project's top folder.
function(stagesim_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  stagesim_configure(test_${name})
  target_link_libraries(test_${name} PRIVATE test_support ${ARGN})
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# One test for each Python module in the current folder. Further arguments are NAME=VALUE settings
# for their environment.
function(stagesim_python_tests prefix)
  file(GLOB modules CONFIGURE_DEPENDS test_*.py)
  foreach(module IN LISTS modules)
    get_filename_component(name ${module} NAME_WE)
    string(REPLACE test_ ${prefix}_ test ${name})
    add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest ${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${test} PROPERTIES ENVIRONMENT "STAGESIM=$<TARGET_FILE:stagesim>;${ARGN}")
  endforeach()
endfunction()

stagesim_add_subdirectories()
