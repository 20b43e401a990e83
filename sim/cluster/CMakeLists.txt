stagesim_component(cluster USES kernel io events scenario driver LINKS Boost::headers)
# A task passes through most of these files, and one translation unit lets the calls inline.
set_target_properties(stagesim_cluster PROPERTIES UNITY_BUILD ${STAGESIM_UNITY} UNITY_BUILD_BATCH_SIZE 0)
