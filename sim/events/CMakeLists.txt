stagesim_component(events USES kernel io LINKS PkgConfig::libxxhash)
