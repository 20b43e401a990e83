stagesim_component(driver USES kernel events)
# A task's path from offer to result crosses most files here, and is only fast when inlined.
set_target_properties(stagesim_driver PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
