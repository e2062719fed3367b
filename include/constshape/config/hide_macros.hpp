// Puts aside the macros of Arduino.h and windows.h that are also names here, in Hana or in the standard library, until
// restore_macros.hpp. Every public header lies between the two, and the pairs nest.

#include <constshape/config/compiler.hpp>

CONSTSHAPE_DETAIL_PUSH_MACRO("abs")
#undef abs
CONSTSHAPE_DETAIL_PUSH_MACRO("max")
#undef max
CONSTSHAPE_DETAIL_PUSH_MACRO("min")
#undef min
CONSTSHAPE_DETAIL_PUSH_MACRO("round")
#undef round
CONSTSHAPE_DETAIL_PUSH_MACRO("word")
#undef word
CONSTSHAPE_DETAIL_PUSH_MACRO("far")
#undef far
CONSTSHAPE_DETAIL_PUSH_MACRO("near")
#undef near
CONSTSHAPE_DETAIL_PUSH_MACRO("small")
#undef small
