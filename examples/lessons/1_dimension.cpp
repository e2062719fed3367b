// Lesson 1: one dimension.
//
// Every shape rule works on one axis at a time, so start with one: the 225 rows of a photo. A dimension is a type,
// and the compiler does its arithmetic.

#include <constshape/constshape.hpp>

#include <iostream>

namespace cs = constshape;

namespace {

using namespace boost::hana::literals;  // 2_c is a 2 that the compiler can check.

constexpr cs::Dim<225> rows;

// With ints, 225 / 2 is 112 and a row is quietly lost. A Dim divides exactly, or you say which way to round.
#ifdef MISTAKE
constexpr auto half = rows / 2_c;
#else
constexpr auto half = cs::ceil_div(rows, 2_c);
#endif

// The textbook's formula for a window of 3 that moves by 2. It compiles, so the last window ends on the last row.
static_assert((rows - 3_c) / 2_c + 1_c == 112);

// Layers divide too. A window of 2 that moves by 2 also has that last row to deal with, and the way that it rounds is
// called its policy. `Windowed` is the dimension that it leaves.
template <class Input, class Policy>
using Halved = cs::Windowed<Input, Policy, cs::Kernel<2>, cs::Stride<2>>;

static_assert(Halved<cs::Dim<225>, cs::TfValid>::value == 112);  // Leaves the last row out.
static_assert(Halved<cs::Dim<225>, cs::TfSame>::value == 113);   // Adds a row of padding to go with it.

// A `Windowed` is itself a dimension, so it can be halved again.
template <class Input, class Policy>
void print_halvings() {
  std::cout << Input::value << (Input::value > 8 ? " -> " : "\n");
  if constexpr (Input::value > 8) print_halvings<Halved<Input, Policy>, Policy>();
}

}  // namespace

int main() {
  std::cout << "Half of " << rows << " is " << cs::floor_div(rows, 2_c) << " or " << half << ".\n\n";

  std::cout << "224 halves evenly five times, which is why so many networks take it:\n  either    ";
  print_halvings<cs::Dim<224>, cs::TfSame>();

  std::cout << "\nWith one row more, the policy shows at every step:\n  TfValid   ";
  print_halvings<cs::Dim<225>, cs::TfValid>();
  std::cout << "  TfSame    ";
  print_halvings<cs::Dim<225>, cs::TfSame>();
}
