# The programs that tools/bench measures stagesim against.
add_custom_target(benchmark DEPENDS stagesim stagesim-floor)
stagesim_program(stagesim-floor SOURCES floor.cpp)
set_target_properties(stagesim-floor PROPERTIES EXCLUDE_FROM_ALL ON)
target_compile_options(stagesim-floor PRIVATE -O2)  # It is slower at -O3.

pkg_check_modules(simgrid QUIET IMPORTED_TARGET simgrid<3.33)
if(simgrid_FOUND)
  stagesim_program(stagesim-simgrid SOURCES simgrid.cpp LINKS PkgConfig::simgrid)
  set_target_properties(stagesim-simgrid PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(benchmark stagesim-simgrid)
endif()
