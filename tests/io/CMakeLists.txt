stagesim_tests(io stagesim_io)
