stagesim_component(experiment USES simulation LINKS nlohmann_json::nlohmann_json Threads::Threads)
