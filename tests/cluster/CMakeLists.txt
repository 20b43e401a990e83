stagesim_tests(cluster stagesim::stagesim)
