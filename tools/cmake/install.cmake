include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/constshape)
install(TARGETS constshape EXPORT constshape)
install(EXPORT constshape NAMESPACE constshape:: FILE constshape-targets.cmake DESTINATION ${config_dir})
install(DIRECTORY include/constshape TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(bundled_hana "")
set(bundled_hana_flag "")
if(CONSTSHAPE_BUNDLE)
  include(${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)
  set(bundled_hana [["${CMAKE_CURRENT_LIST_DIR}/../../constshape/include"]])
  set(bundled_hana_flag [[ -isystem ${pcfiledir}/../constshape/include]])
endif()

configure_file(${CMAKE_CURRENT_LIST_DIR}/constshape-config.cmake.in constshape-config.cmake @ONLY)
# Any later release serves a program that was written for an earlier one.
write_basic_package_version_file(constshape-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/constshape-config.cmake ${PROJECT_BINARY_DIR}/constshape-config-version.cmake
  ${CMAKE_CURRENT_LIST_DIR}/constshape-hana.cmake ${CMAKE_CURRENT_LIST_DIR}/constshape-nvcc.cmake
  ${CMAKE_CURRENT_LIST_DIR}/constshape-variants.cmake DESTINATION ${config_dir})

# The path is relative to the file, so that `cmake --install --prefix` and a moved tree both work.
file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/constshape.pc.in constshape.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/constshape.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
