# constshape_find_hana([BUNDLED_FOLDER])
# Defines the target constshape::hana from the first of these, or else sets constshape_NOT_FOUND_MESSAGE:
#  1. CONSTSHAPE_HANA_DIR, a folder that holds boost/hana.hpp;
#  2. a target that the project already has, so that a program has only one Hana;
#  3. the copy that was installed with constshape;
#  4. the system's Boost, or its Hana alone.
function(constshape_find_hana)
  if(TARGET constshape::hana)
    return()
  endif()

  if(CONSTSHAPE_HANA_DIR)
    get_filename_component(hana_dir "${CONSTSHAPE_HANA_DIR}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
  else()
    foreach(target Boost::hana hana Boost::headers)
      if(TARGET ${target})
        # A Boost that is installed in parts may lack Hana.
        get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
        if(target STREQUAL "Boost::headers" AND IS_DIRECTORY "${folders}" AND NOT EXISTS "${folders}/boost/hana.hpp")
          continue()
        endif()
        add_library(constshape::hana INTERFACE IMPORTED)
        target_link_libraries(constshape::hana INTERFACE ${target})
        return()
      endif()
    endforeach()
    set(hana_dir "${ARGN}")
  endif()
  if(NOT hana_dir)
    find_package(Boost QUIET CONFIG)
    # Hana is only headers, so the host's serve a cross build too.
    set(hana_dir NOTFOUND)
    find_path(hana_dir boost/hana.hpp NO_CACHE CMAKE_FIND_ROOT_PATH_BOTH HINTS ${Boost_INCLUDE_DIRS}
      PATHS /usr/local/include /usr/include /opt/homebrew/include)
  endif()

  set(version 0)
  if(EXISTS "${hana_dir}/boost/hana/version.hpp")
    file(STRINGS "${hana_dir}/boost/hana/version.hpp" version REGEX "^#define BOOST_HANA_(MAJOR|MINOR)_VERSION ")
    string(REGEX MATCHALL "[0-9]+" version "${version}")
    list(JOIN version . version)
  endif()
  if(version VERSION_LESS 1.6)
    set(finding "none was found")
    if(hana_dir)
      set(finding "${hana_dir} does not hold that")
    endif()
    string(CONCAT message "constshape needs Boost.Hana 1.6 or later, and ${finding}. Install Boost's headers (in Debian, "
      "libboost-dev), or set CONSTSHAPE_HANA_DIR to a folder that holds boost/hana.hpp.")
    set(constshape_NOT_FOUND_MESSAGE "${message}" PARENT_SCOPE)
    return()
  endif()

  # The host's C headers, which may lie beside it, would hide the target's.
  if(CMAKE_CROSSCOMPILING AND EXISTS "${hana_dir}/stdlib.h")
    file(COPY "${hana_dir}/boost/hana" "${hana_dir}/boost/hana.hpp" DESTINATION "${CMAKE_BINARY_DIR}/constshape-hana/boost")
    set(hana_dir "${CMAKE_BINARY_DIR}/constshape-hana")
  endif()
  add_library(constshape::hana INTERFACE IMPORTED)
  target_include_directories(constshape::hana INTERFACE "${hana_dir}")
endfunction()
