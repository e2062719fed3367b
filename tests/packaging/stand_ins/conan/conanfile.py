import os

from conan import ConanFile
from conan.tools.files import copy


class Boost(ConanFile):
    name = "boost"
    version = "1.74.0"
    package_type = "header-library"
    options = {"header_only": [True]}  # With no default, so constshape's recipe must ask for it.

    def package(self):
        copy(self, "boost/*", f"{os.environ['BUNDLE']}/include", f"{self.package_folder}/include")

    def package_info(self):
        self.cpp_info.set_property("cmake_file_name", "Boost")
        self.cpp_info.components["headers"].set_property("cmake_target_name", "Boost::headers")
