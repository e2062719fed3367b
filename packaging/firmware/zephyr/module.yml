name: constshape
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
