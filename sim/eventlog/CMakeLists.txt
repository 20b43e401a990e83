stagesim_component(eventlog USES kernel io events scenario
  LINKS simdjson::simdjson PkgConfig::liblz4 PkgConfig::liblzf PkgConfig::libxxhash PkgConfig::libzip
        PkgConfig::libzstd PkgConfig::snappy PkgConfig::zlib)
