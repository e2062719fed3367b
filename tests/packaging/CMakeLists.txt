add_test(NAME packaging COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${CMAKE_COMMAND})

# vcpkg reads its port's version from nowhere else, so that is the one copy.
file(READ ${PROJECT_SOURCE_DIR}/packaging/vcpkg/constshape/vcpkg.json port)
string(JSON port_version GET "${port}" version)
if(NOT port_version STREQUAL PROJECT_VERSION)
  message(SEND_ERROR "Set the version in packaging/vcpkg/constshape/vcpkg.json to ${PROJECT_VERSION}")
endif()

if(CONSTSHAPE_FULL_TESTS AND CONSTSHAPE_BUILD_TOOL)
  add_test(NAME packaging_hana COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hana.sh ${CMAKE_COMMAND})
  add_test(NAME packaging_managers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/managers.sh)
  set_tests_properties(packaging_managers PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME packaging_wheel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wheel.sh)
  set_tests_properties(packaging_wheel PROPERTIES COST 1000)  # It is the longest, so it starts first.
endif()
