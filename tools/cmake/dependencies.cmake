# What the library needs. The installed package includes this file too.
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)

find_package(PkgConfig REQUIRED)
foreach(module IN ITEMS libarchive liblz4 liblzf libutf8proc libxxhash libzstd snappy zlib)
  pkg_check_modules(${module} REQUIRED QUIET IMPORTED_TARGET ${module})
endforeach()
