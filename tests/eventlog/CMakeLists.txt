stagesim_tests(eventlog stagesim::stagesim)
