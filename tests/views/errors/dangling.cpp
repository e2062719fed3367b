// Clang checks that it gives these warnings, and no others.

#include <constshape/constshape.hpp>

namespace cs = constshape;

using Row = cs::Nc<1, 4>;
using View = cs::View<const float, Row>;

cs::Buffer<float, Row> make_buffer();
float first(View row);

float passed_to_a_function() { return first(make_buffer()); }

float from_another_view(cs::Buffer<float, Row>& buffer) {
  const View view = buffer.view();
  return view[0];
}

float kept() {
  const View view = make_buffer();  // expected-warning {{will be destroyed at the end of the full-expression}}
  return view[0];
}

View returned() { return make_buffer(); }  // expected-warning {{temporary}}

View of_a_local() {
  const cs::Buffer<float, Row> buffer = make_buffer();
  return buffer.view();  // expected-warning {{stack memory}}
}
