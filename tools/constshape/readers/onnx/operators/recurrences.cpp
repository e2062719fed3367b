// LSTM, GRU and RNN.

#include <algorithm>
#include <cctype>

#include "ir/recurrent.hpp"
#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

/// The places of a node's inputs.
enum Place : std::uint8_t { data, kernel, recurrent_kernel, biases, lengths, first_hidden, first_cell, peepholes };

struct KnownActivation {
  std::string_view name;  ///< In lower case. ONNX Runtime takes any.
  CellActivation function;
  std::optional<float> alpha{};
  float beta = 0;
  bool by_default = false;  ///< Coefficients that are left out are these.
};

constexpr KnownActivation known_activations[] = {
    {"tanh", CellActivation::tanh},
    {"sigmoid", CellActivation::sigmoid},
    {"relu", CellActivation::relu},
    {"affine", CellActivation::linear, 1.0F, 0},
    {"hardsigmoid", CellActivation::hard_sigmoid_fifth, 0.2F, 0.5F, true},
    {"hardsigmoid", CellActivation::hard_sigmoid_sixth, 1.0F / 6, 0.5F},
};

/// The functions that a node lists. Each that has coefficients takes the next ones.
std::vector<CellActivation> listed_activations(Call& call) {
  const auto alphas = call.attribute<std::vector<float>>("activation_alpha").value_or(std::vector<float>());
  const auto betas = call.attribute<std::vector<float>>("activation_beta").value_or(std::vector<float>());
  const Words words = call.attribute<Words>("activations").value_or(nullptr);
  std::vector<CellActivation> functions;
  for (std::size_t taken = 0; words && functions.size() < words->size();) {
    const std::string& word = (*words)[functions.size()];
    const auto* found = std::ranges::find_if(known_activations, [&](const KnownActivation& known) {
      const auto is = [&](const std::vector<float>& given, float wanted) {
        return taken < given.size() ? given[taken] == wanted : known.by_default;
      };
      return std::ranges::equal(word, known.name, {}, [](unsigned char c) { return std::tolower(c); }) &&
             (!known.alpha || (is(alphas, *known.alpha) && is(betas, known.beta)));
    });
    if (found == std::end(known_activations))
      throw Refusal("it has the activation " + quote(word) + ", and can have Tanh, Sigmoid, Relu, an Affine that " +
                    "changes nothing, and a HardSigmoid with an alpha of 0.2 or 1/6 and a beta of 0.5");
    functions.push_back(found->function);
    if (found->alpha) ++taken;
  }
  return functions;
}

/// Each direction lists the function of its gates, that of its candidate, and that of an LSTM's cell state.
void read_activations(Call& call, Recurrent& op) {
  const std::vector<CellActivation> functions = listed_activations(call);
  if (functions.empty()) return;
  const int each = op.cell == CellKind::lstm ? 3 : (op.cell == CellKind::gru ? 2 : 1);
  const int needed = each * op.directions();
  const bool is_default_list = op.cell == CellKind::rnn && functions.size() == 2;  // Whatever the direction.
  if (std::ssize(functions) != needed && !is_default_list)
    throw Refusal("it lists " + std::to_string(functions.size()) + " activations, and needs " + std::to_string(needed));
  if (!std::equal(functions.begin() + each, functions.begin() + needed, functions.begin()))
    throw Refusal("its two directions have different activations");
  if (op.cell == CellKind::lstm && functions[1] != functions[2])
    throw Refusal("its candidate and its cell state have different activations");
  op.options.activation = at(functions, each - 1);
  if (op.cell != CellKind::rnn) op.options.gate_activation = functions[0];
}

Recurrent layer_of(Call& call, CellKind cell) {
  const bool resets_after = cell == CellKind::gru && call.integer("linear_before_reset", 0) != 0;
  Recurrent op{cell, resets_after ? AnyGates(OnnxLinearBeforeReset{}) : OnnxGates{}, {}, KernelOrder::oihw};
  op.options.direction = static_cast<Direction>(call.choice("direction", {"forward", "reverse", "bidirectional"}));
  op.time = call.flag("layout") ? 1 : 0;
  read_activations(call, op);
  if (call.attribute<float>("clip"))
    throw Refusal("it has a clip, which the library's layer does not apply to its gates");
  if (cell == CellKind::lstm && call.flag("input_forget")) throw Refusal("its input and forget gates are coupled");
  return op;
}

void check_extents(Tensor x, const std::string& what, const Extents& expected) {
  if (x->extents != expected)
    fault(x, "its " + what + " is " + text_of(x->extents) + ", and must be " + text_of(expected));
}

/// Sets the units too.
std::vector<CellWeights> weights_of(Call& call, Recurrent& op) {
  const Tensor w = call.known(kernel, "W");
  const Tensor r = call.known(recurrent_kernel, "R");
  const Tensor b = call.has(biases) ? call.known(biases, "B") : Tensor();
  if (op.cell == CellKind::lstm && call.has(peepholes) && !is_all(call.known(peepholes, "P"), 0))
    throw Refusal("it has peepholes, which the library's lstm lacks");
  const std::int64_t units = op.options.units = call.integer("hidden_size", r->extent(-1));
  const std::int64_t rows = count_of({op.cell == CellKind::lstm ? 4 : (op.cell == CellKind::gru ? 3 : 1), units});
  check_extents(w, "W", {op.directions(), rows, w->extent(-1)});
  check_extents(r, "R", {op.directions(), rows, units});
  if (b) check_extents(b, "B", {op.directions(), 2 * rows});

  // Nodes that read one tensor get the same parts of it, so that their layers share them.
  const auto part = [&](Tensor whole, const Extents& extents, int index) {
    const std::string key =
        "part " + std::to_string(index) + " of " + std::to_string(whole->index) + " " + text_of(extents);
    return call.graph.once(
        key, [&] { return reshape(slice(reshape(whole, {-1, count_of(extents)}), 0, {index}), extents); });
  };
  std::vector<CellWeights> directions;
  directions.reserve(2);
  for (int d = 0; d < op.directions(); ++d)
    directions.push_back({part(w, {rows, w->extent(-1)}, d), part(r, {rows, units}, d), b ? part(b, {rows}, 2 * d) : b,
                          b ? part(b, {rows}, 2 * d + 1) : b});
  return directions;
}

Results recurrent_op(Call& call, CellKind cell) {
  Recurrent op = layer_of(call, cell);
  const std::vector<CellWeights> weights = weights_of(call, op);
  const Tensor counts = call.has(lengths) ? call.known(lengths, "sequence_lens") : Tensor();
  const Tensor x = call.input(data);
  if (x->rank() != 3) fault(x, "it needs three axes: the steps, the batch and the features");
  const std::int64_t steps = x->extent(op.time);
  const std::int64_t batch = x->extent(1 - op.time);
  if (counts && (counts->size() != batch || !is_all(counts, static_cast<double>(steps))))
    throw Refusal("its sequence_lens must be " + std::to_string(steps) +
                  ", the number of steps, for each of the batch");

  // ONNX gives the directions an axis, which comes before that of the batch if the steps do.
  const bool swaps = op.time == 0 && op.directions() == 2;
  const auto in_onnx = [&](Extents extents) {
    extents.insert(extents.end() - (op.time == 0 ? 1 : 0), op.directions());
    return chained(extents, {op.options.units});
  };
  const auto joined = [&](Place place, const std::string& what) {
    if (!call.has(place)) return Tensor();
    const Tensor given = call.input(place);
    check_extents(given, what, in_onnx({batch}));
    return reshape(swaps ? transpose(given, {1, 0, 2}) : given, {batch, -1});
  };
  const auto parted = [&](Tensor y, const Extents& outer) {
    if (!y) return call.graph.constant(filled(x->type, in_onnx(outer), 0));  // At most its shape is read.
    if (!swaps) return reshape(y, in_onnx(outer));
    return transpose(reshape(y, chained(outer, {2, -1})),
                     outer.size() == 1 ? Positions{1, 0, 2} : Positions{0, 2, 1, 3});
  };

  Tensors first{joined(first_hidden, "initial_h")};
  if (cell == CellKind::lstm) first.push_back(joined(first_cell, "initial_c"));
  const Wanted wanted{call.wants(0), call.wants(1), cell == CellKind::lstm && call.wants(2)};
  const RecurrentResults y = recurrent(op, x, weights, first, wanted, call.name);
  Tensors results{op.time == 0 ? parted(y.sequence, {steps, batch}) : parted(y.sequence, {batch, steps}),
                  parted(y.hidden, {batch})};
  if (cell == CellKind::lstm) results.push_back(parted(y.cell, {batch}));
  return results;
}

}  // namespace

Operators recurrences() {
  return {
      {"GRU", [](Call& c) { return recurrent_op(c, CellKind::gru); }},
      {"LSTM", [](Call& c) { return recurrent_op(c, CellKind::lstm); }},
      {"RNN", [](Call& c) { return recurrent_op(c, CellKind::rnn); }},
  };
}

}  // namespace constshape::tool::onnx
