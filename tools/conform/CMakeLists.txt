file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")

add_library(stagesim_conform STATIC ${sources})
stagesim_configure(stagesim_conform)
# One translation unit, so that the JSON library is compiled once.
stagesim_unite(stagesim_conform)
target_include_directories(stagesim_conform PUBLIC .. PRIVATE ${PROJECT_SOURCE_DIR}/sim)
target_link_libraries(stagesim_conform
  PUBLIC stagesim_driver stagesim_scenario PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

stagesim_program(stagesim-conform SOURCES main.cpp LINKS stagesim_conform)
