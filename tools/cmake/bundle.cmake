# The bundle is one folder that a firmware project can take whole: the headers, Hana and no more of Boost, and the
# manifests that make it a PlatformIO library, an ESP-IDF component and a Zephyr module.

set(bundle_dir ${CMAKE_INSTALL_DATADIR}/constshape)
get_target_property(hana_dir constshape::hana INTERFACE_INCLUDE_DIRECTORIES)
if(NOT hana_dir)
  message(FATAL_ERROR "CONSTSHAPE_BUNDLE copies Hana. Set CONSTSHAPE_HANA_DIR to a folder that holds boost/hana.hpp.")
endif()

install(DIRECTORY include/constshape DESTINATION ${bundle_dir}/include)
install(DIRECTORY ${hana_dir}/boost/hana DESTINATION ${bundle_dir}/include/boost)
install(FILES ${hana_dir}/boost/hana.hpp DESTINATION ${bundle_dir}/include/boost)
install(FILES LICENSE DESTINATION ${bundle_dir})  # It is Hana's too.

install(DIRECTORY packaging/firmware/ DESTINATION ${bundle_dir} PATTERN *.in EXCLUDE)
foreach(manifest library.json idf_component.yml)
  configure_file(packaging/firmware/${manifest}.in bundle/${manifest} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/bundle/${manifest} DESTINATION ${bundle_dir})
endforeach()
