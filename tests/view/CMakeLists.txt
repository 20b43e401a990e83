stagesim_tests(view stagesim_view)
