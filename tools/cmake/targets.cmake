# The compiler settings of every target in this project.
function(stagesim_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  # A fused multiply-add rounds differently, and results must not depend on the processor.
  target_compile_options(${target} PRIVATE
    -ffp-contract=off -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers $<$<BOOL:${STAGESIM_WERROR}>:-Werror>)
  if(STAGESIM_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${STAGESIM_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=${STAGESIM_SANITIZE})
  endif()
endfunction()

# One library from the current folder. USES names the folders it may call, LINKS other libraries.
function(stagesim_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(TRANSFORM arg_USES PREPEND stagesim_)
  add_library(stagesim_${name} STATIC ${sources})
  stagesim_configure(stagesim_${name})
  set_target_properties(stagesim_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(stagesim_${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR}/sim)
  target_link_libraries(stagesim_${name} PUBLIC ${arg_USES} PRIVATE fmt::fmt ${arg_LINKS})
  target_link_libraries(stagesim_library INTERFACE stagesim_${name})
endfunction()

# Compiles a target as one translation unit: for inlining, or to parse a heavy header once.
function(stagesim_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${STAGESIM_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# For the code that every task runs through. Vectorising a copy of a struct whose fields were just
# written stalls the processor.
function(stagesim_hot target)
  stagesim_unite(${target})
  target_compile_options(${target} PRIVATE -fno-tree-slp-vectorize)
endfunction()

# One program, placed at the top of the build folder.
function(stagesim_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(${name} ${arg_SOURCES})
  stagesim_configure(${name})
  target_link_libraries(${name} PRIVATE ${arg_LINKS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
macro(stagesim_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endmacro()
