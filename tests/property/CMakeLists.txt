stagesim_tests(property stagesim::stagesim)
