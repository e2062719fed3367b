// Prints the mark that hana.sh gave to the copy of Hana that is used.

#include <boost/hana/version.hpp>
#include <cstdio>

#ifndef HANA_MARK
#define HANA_MARK "unmarked"
#endif

int main() { std::puts(HANA_MARK); }
