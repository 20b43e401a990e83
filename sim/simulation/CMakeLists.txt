stagesim_component(simulation USES kernel io events scenario cluster summary trace
  LINKS nlohmann_json::nlohmann_json)
