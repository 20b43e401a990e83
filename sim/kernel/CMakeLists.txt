stagesim_component(kernel LINKS PkgConfig::libxxhash)
