// Gives back the macros that hide_macros.hpp put aside.

#include <constshape/config/compiler.hpp>

CONSTSHAPE_DETAIL_POP_MACRO("abs")
CONSTSHAPE_DETAIL_POP_MACRO("max")
CONSTSHAPE_DETAIL_POP_MACRO("min")
CONSTSHAPE_DETAIL_POP_MACRO("round")
CONSTSHAPE_DETAIL_POP_MACRO("word")
CONSTSHAPE_DETAIL_POP_MACRO("far")
CONSTSHAPE_DETAIL_POP_MACRO("near")
CONSTSHAPE_DETAIL_POP_MACRO("small")
