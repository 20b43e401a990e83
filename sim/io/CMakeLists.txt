stagesim_component(io LINKS PkgConfig::libzstd)
