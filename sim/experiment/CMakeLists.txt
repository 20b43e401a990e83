stagesim_component(experiment USES io events scenario simulation
  LINKS nlohmann_json::nlohmann_json Threads::Threads)
