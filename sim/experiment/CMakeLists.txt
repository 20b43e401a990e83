stagesim_component(experiment USES io scenario simulation
  LINKS nlohmann_json::nlohmann_json Threads::Threads)
