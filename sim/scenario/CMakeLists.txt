stagesim_component(scenario USES kernel io events LINKS nlohmann_json::nlohmann_json)
