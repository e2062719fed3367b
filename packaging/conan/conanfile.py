"""Packages the checkout that this file lies in: conan create packaging/conan"""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.files import copy

CMAKE_MODULES = ["tools/cmake/constshape-nvcc.cmake", "tools/cmake/constshape-variants.cmake"]


class Constshape(ConanFile):
    name = "constshape"
    description = "Neural networks whose shapes are checked by the compiler, and the kernels that run them"
    license = "BSL-1.0"
    package_type = "header-library"
    settings = "compiler"
    implements = ["auto_header_only"]
    no_copy_source = True
    requires = "boost/[>=1.74]"
    default_options = {"boost/*:header_only": True}  # Only Hana is used.

    @property
    def checkout(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def set_version(self) -> None:
        header = (self.checkout / "include/constshape/version.hpp").read_text()
        self.version = ".".join(re.findall(r"^#define CONSTSHAPE_VERSION_\w+ (\d+)", header, re.MULTILINE))

    def export_sources(self) -> None:
        for pattern in ["include/*", "LICENSE", *CMAKE_MODULES]:
            copy(self, pattern, str(self.checkout), self.export_sources_folder)

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def package(self) -> None:
        for pattern in ["include/*", *CMAKE_MODULES]:
            copy(self, pattern, self.source_folder, self.package_folder)
        copy(self, "LICENSE", self.source_folder, str(Path(self.package_folder, "licenses")))

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        self.cpp_info.requires = ["boost::headers"]
        self.cpp_info.set_property("cmake_build_modules", CMAKE_MODULES)
        self.cpp_info.set_property("cmake_config_version_compat", "AnyNewerVersion")
