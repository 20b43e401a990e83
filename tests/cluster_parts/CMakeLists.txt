stagesim_tests(cluster_parts stagesim::stagesim Boost::headers)
