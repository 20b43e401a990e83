file(GLOB sources CONFIGURE_DEPENDS *.cpp)
stagesim_program(stagesim SOURCES ${sources}
  LINKS stagesim::stagesim Boost::program_options fmt::fmt)
