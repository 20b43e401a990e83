stagesim_component(eventlog USES kernel io events scenario view summary
  LINKS nlohmann_json::nlohmann_json simdjson::simdjson PkgConfig::libxxhash)
