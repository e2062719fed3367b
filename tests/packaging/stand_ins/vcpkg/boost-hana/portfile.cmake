file(COPY "$ENV{BUNDLE}/include/boost" DESTINATION "${CURRENT_PACKAGES_DIR}/include")
vcpkg_install_copyright(FILE_LIST "$ENV{BUNDLE}/LICENSE")
