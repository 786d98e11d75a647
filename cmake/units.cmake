# Most of the time for a file goes to the headers that it includes, so a library's files are
# compiled a folder at a time. Two files in a folder therefore can't use the same name for different
# things. The sources are those of gridcade_sources.
function(gridcade_library target)
  add_library(${target} STATIC ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_RELOCATABLE ON)
  # GCC takes a file that is included for a header, where this would be a fault.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "in_${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
