stagesim_component(trace USES kernel io events scenario
  LINKS nlohmann_json::nlohmann_json simdjson::simdjson)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS STAGESIM_VERSION="${PROJECT_VERSION}")
