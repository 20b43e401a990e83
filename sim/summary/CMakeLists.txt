stagesim_component(summary USES kernel io events scenario LINKS nlohmann_json::nlohmann_json)
