// Inputs and outputs by name. ../cases.py has the format.

#include <constshape/micro.hpp>

namespace cs = constshape;
namespace hana = boost::hana;

constexpr cs::Tensor net(cs::Tensor left, cs::Tensor right) { return cs::named_output("gap", left - right); }

using Row = cs::Nc<1, 4>;
using Left = cs::NamedInput<"left", Row>;
using Named = cs::Network<net, Left, cs::NamedInput<"right", Row>>;
using Engine = cs::micro::Engine<Named>;
using Image = cs::Buffer<float, Row>;

// wrong_map: right | "the map lacks the key `right`"
namespace misspelt_key {
inline void run(Engine& engine, const Image& left, const Image& right, Image& gap) {
  const auto result = cs::port<"gap">(gap);
  const auto tensors = hana::make_map(cs::port<"left">(left), cs::port<"right">(right), result);  // fault: "right" => "rigth"
  engine.run(tensors);  // faulty line
}
}  // namespace misspelt_key

// wrong_map: 4 3
namespace key_too_many {
inline void run(Engine& engine, const Image& left, const Image& right, Image& gap) {
  const auto result = cs::port<"gap">(gap);
  const auto tensors = hana::make_map(cs::port<"left">(left), cs::port<"right">(right), result);  // fault: result => result, cs::port<"mask">(left)
  engine.run(tensors);  // faulty line
}
}  // namespace key_too_many

// wrong_map: gap | "would be lost"
namespace copy_of_an_output {
inline void run(Engine& engine, const Image& left, const Image& right, Image& gap) {
  const auto result = cs::port<"gap">(gap);  // fault: cs::port<"gap">(gap) => hana::make_pair(hana::string_c<'g', 'a', 'p'>, gap)
  const auto tensors = hana::make_map(cs::port<"left">(left), cs::port<"right">(right), result);
  engine.run(tensors);  // faulty line
}
}  // namespace copy_of_an_output

// wrong_view: right 5 4
namespace wrong_shape_at_a_key {
inline void run(Engine& engine, const Image& left, cs::Buffer<float, cs::Nc<1, 4>>& right, Image& gap) {  // fault: Nc<1, 4> => Nc<1, 5>
  const auto result = cs::port<"gap">(gap);
  const auto tensors = hana::make_map(cs::port<"left">(left), cs::port<"right">(right), result);
  engine.run(tensors);  // faulty line
}
}  // namespace wrong_shape_at_a_key

// wrong_map: 1 | "input 1 has no name" NamedInput
namespace input_with_no_name {
using Right = cs::NamedInput<"right", Row>;  // fault: cs::NamedInput<"right", Row> => Row
inline void run(cs::micro::Engine<cs::Network<net, Left, Right>>& engine, Image& x) {
  engine.run(hana::make_map(cs::port<"left">(x), cs::port<"right">(x), cs::port<"gap">(x)));  // faulty line
}
}  // namespace input_with_no_name

// duplicate_name: left | "two inputs or outputs are named `left`"
namespace one_name_for_two {
using Net = cs::Network<net, Left, cs::NamedInput<"right", Row>>;  // faulty line: right => left
static_assert(Net::input_index<"left"> == 0 && Net::Port<"gap">::size == 4);
}  // namespace one_name_for_two

// unknown_name: gap "left, right" | "has no input `gap`"
namespace index_of_no_input {
inline constexpr int index = Named::input_index<"left">;  // faulty line: left => gap
}  // namespace index_of_no_input

// wrong_map: 1 | "output 1 has no name of its own" named_output
namespace outputs_of_a_shared_layer {
constexpr auto twins(cs::Tensor left) {
  const auto a = cs::relu("embed", left);
  return cs::outputs(a, cs::named_output("again", a));  // fault: cs::named_output("again", a) => a
}
inline void run(cs::micro::Engine<cs::Network<twins, Left>>& engine, Image& x, Image& a, Image& b) {
  engine.run(hana::make_map(cs::port<"left">(x), cs::port<"embed">(a), cs::port<"again">(b)));  // faulty line
}
}  // namespace outputs_of_a_shared_layer
