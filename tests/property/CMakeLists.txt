stagesim_tests(property stagesim::stagesim random_scenario Boost::headers)
