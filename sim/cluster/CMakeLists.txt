stagesim_component(cluster USES kernel io events scenario driver LINKS Boost::headers)
# A task passes through most of these files, and one translation unit lets the calls inline.
stagesim_hot(stagesim_cluster)
