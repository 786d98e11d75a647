# Each library is taken from the system if it is there, and else downloaded at a pinned release.
include(FetchContent)

# Downloads and unpacks a release, and sets `folder` to where its files are.
function(gridcade_download name url sha256 folder)
  message(STATUS "${name} is not installed, so it is downloaded. docs/cpp.md lists the packages.")
  FetchContent_Declare(${name} URL ${url} URL_HASH SHA256=${sha256} TLS_VERIFY ON ${ARGN})
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name} SOURCE_DIR source)
  set(${folder} ${source} PARENT_SCOPE)
endfunction()

# Makes `target` available for a header-only library, whose headers are in `headers` of a release.
# If it is downloaded, GRIDCADE_DOWNLOADED_<package> is its folder.
macro(gridcade_header_library package target url sha256 headers)
  find_package(${package} CONFIG QUIET)
  if(NOT TARGET ${target})
    gridcade_download(${package} ${url} ${sha256} gridcade_folder SOURCE_SUBDIR headers-only)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} INTERFACE ${gridcade_folder}/${headers})
    set(GRIDCADE_DOWNLOADED_${package} ${gridcade_folder})
  endif()
endmacro()

find_package(Threads REQUIRED)
gridcade_header_library(Eigen3 Eigen3::Eigen
  https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
  8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72 .)
gridcade_header_library(cxxopts cxxopts::cxxopts
  https://github.com/jarro2783/cxxopts/archive/refs/tags/v3.1.1.tar.gz
  523175f792eb0ff04f9e653c90746c12655f10cb70f1d5e6d6d9491420298a08 include)
gridcade_header_library(nlohmann_json nlohmann_json::nlohmann_json
  https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz
  d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273 single_include)

# UTF8-CPP's CMake package has changed its target's name between releases, so look for the header.
find_path(GRIDCADE_UTF8_HEADERS utf8/checked.h PATH_SUFFIXES utf8cpp)
if(NOT GRIDCADE_UTF8_HEADERS)
  gridcade_download(utf8cpp https://github.com/nemtrif/utfcpp/archive/refs/tags/v3.2.3.tar.gz
                    3ba9b0dbbff08767bdffe8f03b10e596ca351228862722e4c9d4d126d2865250
                    gridcade_folder SOURCE_SUBDIR headers-only)
  set(GRIDCADE_UTF8_HEADERS ${gridcade_folder}/source)
endif()

if(GRIDCADE_TESTS)
  find_package(GTest CONFIG QUIET)
  if(NOT TARGET GTest::gmock_main)
    set(INSTALL_GTEST OFF)
    gridcade_download(googletest
      https://github.com/google/googletest/archive/refs/tags/v1.15.2.tar.gz
      7b42b4d6ed48810c5362c265a17faebe90dc2373c885e5216439d37927f02926 gridcade_folder)
  endif()
endif()

if(GRIDCADE_BENCHMARKS)
  find_package(benchmark CONFIG QUIET)
  if(NOT TARGET benchmark::benchmark)
    set(BENCHMARK_ENABLE_TESTING OFF)
    set(BENCHMARK_ENABLE_INSTALL OFF)
    gridcade_download(benchmark
      https://github.com/google/benchmark/archive/refs/tags/v1.9.1.tar.gz
      32131c08ee31eeff2c8968d7e874f3cb648034377dfc32a4c377fa8796d84981 gridcade_folder)
  endif()
endif()
