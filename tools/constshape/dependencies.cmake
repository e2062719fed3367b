# Finds what the tool is built from, and names all that is missing in one message.

if(CONSTSHAPE_STATIC_TOOL)
  set(Protobuf_USE_STATIC_LIBS ON)
endif()
find_package(CLI11 QUIET)
find_package(Protobuf QUIET)
find_package(Flatbuffers QUIET NAMES FlatBuffers Flatbuffers flatbuffers)

set(libraries "")
set(packages "")
macro(lack library)
  list(APPEND libraries "${library}")
  string(JOIN " " packages ${packages} ${ARGN})
endmacro()

if(NOT TARGET constshape::hana)
  lack("Boost.Hana" libboost-dev)
endif()
if(NOT TARGET CLI11::CLI11)
  lack("CLI11" libcli11-dev)
endif()
# Later releases report the faults of a text file through another interface.
if(NOT Protobuf_FOUND OR NOT Protobuf_PROTOC_EXECUTABLE OR Protobuf_VERSION VERSION_GREATER_EQUAL 3.22)
  lack("Protobuf 3.21 or older with protoc" libprotobuf-dev protobuf-compiler)
endif()
if(NOT TARGET flatbuffers::flatbuffers OR NOT TARGET flatbuffers::flatc)
  lack("FlatBuffers with flatc" libflatbuffers-dev flatbuffers-compiler)
endif()

if(libraries)
  list(JOIN libraries ", " libraries)
  message(FATAL_ERROR "The constshape tool cannot be built without ${libraries}. On Debian or Ubuntu:\n"
    "  sudo apt install ${packages}\n"
    "Or install a wheel that was built elsewhere, which needs none of them. See docs/installing.md.")
endif()
