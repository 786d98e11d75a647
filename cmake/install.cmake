# What `cmake --install` installs: the libraries, their headers, the program and a CMake package.
# A wheel takes only the component "python".
include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/gridcade)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/gridcade)

set(layers envs agents)
if(GRIDCADE_RENDER)
  list(APPEND layers render)
endif()
foreach(layer ${layers})
  set_target_properties(gridcade_${layer} PROPERTIES EXPORT_NAME ${layer})
  # The headers name each other from the top of the tree, as in "envs/batch.h".
  install(TARGETS gridcade_${layer} EXPORT gridcade INCLUDES DESTINATION ${headers})
  install(DIRECTORY ${layer} DESTINATION ${headers} FILES_MATCHING PATTERN *.h)
endforeach()
install(TARGETS gridcade EXPORT gridcade INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES bindings/cpp/gridcade/gridcade.h DESTINATION ${headers})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY notices DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN web EXCLUDE)
if(GRIDCADE_CLI)
  install(TARGETS gridcade_program)
endif()

# The public headers include Eigen, so a downloaded copy goes with them.
set(GRIDCADE_EIGEN_HEADERS ${headers}/eigen3)
if(GRIDCADE_DOWNLOADED_Eigen3)
  install(DIRECTORY ${GRIDCADE_DOWNLOADED_Eigen3}/Eigen DESTINATION ${GRIDCADE_EIGEN_HEADERS})
  file(GLOB licences ${GRIDCADE_DOWNLOADED_Eigen3}/COPYING.*)
  install(FILES ${licences} DESTINATION ${GRIDCADE_EIGEN_HEADERS})
endif()

configure_package_config_file(cmake/gridcade-config.cmake.in gridcade-config.cmake
                              INSTALL_DESTINATION ${package} PATH_VARS GRIDCADE_EIGEN_HEADERS)
write_basic_package_version_file(gridcade-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT gridcade NAMESPACE gridcade:: FILE gridcade-targets.cmake DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/gridcade-config.cmake
              ${PROJECT_BINARY_DIR}/gridcade-config-version.cmake DESTINATION ${package})
