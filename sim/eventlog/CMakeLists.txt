stagesim_component(eventlog USES kernel io events scenario view summary
  LINKS nlohmann_json::nlohmann_json simdjson::simdjson
        PkgConfig::liblz4 PkgConfig::liblzf PkgConfig::libxxhash PkgConfig::libzip
        PkgConfig::libzstd PkgConfig::snappy PkgConfig::zlib)
