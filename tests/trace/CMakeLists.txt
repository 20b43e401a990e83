stagesim_tests(trace stagesim_trace)
