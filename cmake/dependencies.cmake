# Each library is taken from the system if it is there, and else downloaded at a pinned release.
include(FetchContent)

set(GRIDCADE_DEBIAN_PACKAGES
    "libeigen3-dev libcxxopts-dev nlohmann-json3-dev libutfcpp-dev libgtest-dev libgmock-dev libbenchmark-dev")

# Downloads and unpacks a release, and sets `folder` to where its files are.
function(gridcade_download name url folder)
  set(archive ${PROJECT_BINARY_DIR}/downloads/${name}.tar.gz)
  if(NOT EXISTS ${archive})
    # FetchContent would stop with a bare network error, so it is given a file that is already here.
    file(DOWNLOAD ${url} ${archive}.part STATUS status INACTIVITY_TIMEOUT 30 TLS_VERIFY ON)
    list(POP_FRONT status code)
    if(code)
      message(FATAL_ERROR "${name} is not installed, and downloading it failed: ${status}\n"
              "On Debian or Ubuntu, run: sudo apt-get install ${GRIDCADE_DEBIAN_PACKAGES}")
    endif()
    file(RENAME ${archive}.part ${archive})
  endif()
  FetchContent_Declare(${name} URL ${archive} ${ARGN})
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name} SOURCE_DIR source)
  set(${folder} ${source} PARENT_SCOPE)
endfunction()

# Makes `target` available for a header-only library, whose headers are in `headers` of a release.
# If it is downloaded, GRIDCADE_DOWNLOADED_<package> is its folder.
macro(gridcade_header_library package target url headers)
  find_package(${package} CONFIG QUIET)
  if(NOT TARGET ${target})
    gridcade_download(${package} ${url} gridcade_folder SOURCE_SUBDIR headers-only)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} INTERFACE ${gridcade_folder}/${headers})
    set(GRIDCADE_DOWNLOADED_${package} ${gridcade_folder})
  endif()
endmacro()

find_package(Threads REQUIRED)
gridcade_header_library(Eigen3 Eigen3::Eigen
  https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz .)
gridcade_header_library(cxxopts cxxopts::cxxopts
  https://github.com/jarro2783/cxxopts/archive/refs/tags/v3.1.1.tar.gz include)
gridcade_header_library(nlohmann_json nlohmann_json::nlohmann_json
  https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz single_include)

# UTF8-CPP's CMake package has changed its target's name between releases, so look for the header.
find_path(GRIDCADE_UTF8_HEADERS utf8/checked.h PATH_SUFFIXES utf8cpp)
if(NOT GRIDCADE_UTF8_HEADERS)
  gridcade_download(utf8cpp https://github.com/nemtrif/utfcpp/archive/refs/tags/v3.2.3.tar.gz
                    gridcade_folder SOURCE_SUBDIR headers-only)
  set(GRIDCADE_UTF8_HEADERS ${gridcade_folder}/source)
endif()

if(GRIDCADE_TESTS)
  find_package(GTest CONFIG QUIET)
  if(NOT TARGET GTest::gmock_main)
    set(INSTALL_GTEST OFF)
    gridcade_download(googletest
      https://github.com/google/googletest/archive/refs/tags/v1.15.2.tar.gz gridcade_folder)
  endif()
endif()

if(GRIDCADE_BENCHMARKS)
  find_package(benchmark CONFIG QUIET)
  if(NOT TARGET benchmark::benchmark)
    set(BENCHMARK_ENABLE_TESTING OFF)
    set(BENCHMARK_ENABLE_INSTALL OFF)
    gridcade_download(benchmark
      https://github.com/google/benchmark/archive/refs/tags/v1.9.1.tar.gz gridcade_folder)
  endif()
endif()
