stagesim_component(io
  LINKS PkgConfig::libarchive PkgConfig::liblz4 PkgConfig::liblzf PkgConfig::libutf8proc
        PkgConfig::libxxhash PkgConfig::libzstd PkgConfig::snappy PkgConfig::zlib
        nlohmann_json::nlohmann_json)
