// Layer normalisation over the last axis, in each of the ways that Keras and PyTorch's converter spell it out.

#include "tflite/operators.hpp"
#include "tflite/operators/patterns.hpp"

namespace constshape::tool::tflite {
namespace {

/// What `edge` is the mean of.
std::optional<Edge> mean_input(const Edge& edge) {
  const std::optional<Node> mean = edge.from(Code::MEAN);
  if (!mean || !mean->options<schema::ReducerOptions>().keep_dims() ||
      reduced_axes(*mean) != Positions{static_cast<int>(mean->extents(0).size()) - 1})
    return std::nullopt;
  return Edge{*mean, 0};
}

/// x, in x - mean(x).
std::optional<Edge> centred_input(const Edge& edge) {
  const std::optional<Node> less = edge.from(Code::SUB);
  return less && mean_input({*less, 1}) == Edge{*less, 0} ? std::optional(Edge{*less, 0}) : std::nullopt;
}

std::optional<Edge> variance_input(const Edge& edge) {
  std::optional<Edge> squares = mean_input(edge);
  std::optional<Edge> drift_of;
  // TensorFlow takes off the square of the mean of the centred values, which is 0 but for rounding.
  if (const auto less = edge.node.producer(edge.input);
      less && less->code() == Code::SUB && less->op().fused <= Fused::RELU) {
    const auto square = less->producer(1, Code::SQUARE);
    const auto centred = square ? mean_input({*square, 0}) : std::nullopt;
    drift_of = centred ? centred_input(*centred) : std::nullopt;
    if (!drift_of) return std::nullopt;
    squares = mean_input({*less, 0});
  }
  if (!squares) return std::nullopt;
  std::optional<Edge> x = either_way(squares->from(Code::SQUARED_DIFFERENCE), [](const Edge& a, const Edge& mean) {
    return mean_input(mean) == a ? std::optional(a) : std::nullopt;
  });
  if (const auto square = squares->from(Code::SQUARE)) x = centred_input({*square, 0});
  if (const auto product = squares->from(Code::MUL); product && Edge{*product, 0} == Edge{*product, 1})
    x = centred_input({*product, 0});
  return !drift_of || drift_of == x ? x : std::nullopt;
}

/// gamma / sqrt(variance(x) + epsilon)
struct Gain {
  Edge x;
  float epsilon;
  std::string_view name;
  std::optional<Edge> gamma{};
};

std::optional<Gain> plain_gain(const Edge& edge) {
  const std::optional<Node> root = edge.from(Code::RSQRT);
  const auto sum = root ? with_number(Edge{*root, 0}, Code::ADD) : std::nullopt;
  const auto x = sum && sum->number >= 0 ? variance_input(sum->x) : std::nullopt;
  return x ? std::optional(Gain{*x, sum->number, root->names().weights}) : std::nullopt;
}

/// What `find` makes of `edge`, or of its other factor if one is gamma.
std::optional<Gain> past_gamma(const Edge& edge, std::optional<Gain> (*find)(const Edge&)) {
  if (std::optional<Gain> gain = find(edge)) return gain;
  return either_way(edge.from(Code::MUL), [&](const Edge& rest, const Edge& gamma) -> std::optional<Gain> {
    std::optional<Gain> gain = find(rest);
    if (!gain || gain->gamma || !is_per_channel(gamma, edge.node.extents(gain->x.operand()))) return std::nullopt;
    gain->gamma = gamma;
    return gain;
  });
}

/// (x - mean(x)) * gain
std::optional<Gain> centred_product(const std::optional<Node>& product) {
  return either_way(product, [](const Edge& centred, const Edge& factor) {
    const std::optional<Gain> gain = past_gamma(factor, plain_gain);
    return gain && centred_input(centred) == gain->x ? gain : std::nullopt;
  });
}

struct Normalisation {
  Gain gain;
  std::optional<Edge> beta{};
};

/// Whether `edge` is mean(x) * gain, or with `negated` minus that.
bool is_shift(const Edge& edge, const Edge& x, const Edge& gain, bool negated) {
  return either_way(
             edge.from(Code::MUL),
             [&](const Edge& mean, const Edge& factor) -> std::optional<bool> {
               const std::optional<Node> minus = mean.from(Code::NEG);
               if (factor == gain && negated == minus.has_value() && mean_input(minus ? Edge{*minus, 0} : mean) == x)
                 return true;
               return std::nullopt;
             })
      .has_value();
}

/// x * gain + (beta - mean(x) * gain)
std::optional<Normalisation> expanded(const Edge& scaled, const Edge& offset) {
  return either_way(scaled.from(Code::MUL), [&](const Edge& x, const Edge& factor) -> std::optional<Normalisation> {
    const std::optional<Gain> gain = past_gamma(factor, plain_gain);
    if (!gain || gain->x != x) return std::nullopt;
    if (is_shift(offset, x, factor, true)) return Normalisation{*gain};
    if (const auto less = offset.from(Code::SUB); less && is_shift({*less, 1}, x, factor, false))
      return Normalisation{*gain, Edge{*less, 0}};
    return either_way(offset.from(Code::ADD), [&](const Edge& shift, const Edge& beta) {
      return is_shift(shift, x, factor, true) ? std::optional(Normalisation{*gain, beta}) : std::nullopt;
    });
  });
}

std::optional<Normalisation> find_normalisation(const Node& node) {
  if (node.code() == Code::MUL) {
    const std::optional<Gain> gain = centred_product(node);
    return gain ? std::optional(Normalisation{*gain}) : std::nullopt;
  }
  return either_way(node, [](const Edge& a, const Edge& b) {
    const auto gain = past_gamma(a, [](const Edge& edge) { return centred_product(edge.from(Code::MUL)); });
    return gain ? Normalisation{*gain, b} : expanded(a, b);
  });
}

}  // namespace

std::optional<Operand> match_layer_norm(const Node& node) {
  const std::optional<Normalisation> found = find_normalisation(node);
  if (!found) return std::nullopt;
  const auto& [gain, beta] = *found;
  const Value x = node.value(gain.x.operand());
  if (beta && !is_per_channel(*beta, node.extents(x))) return std::nullopt;
  return node.builder().layer_norm(gain.name, x, {-1}, {gain.epsilon, gain.gamma.has_value(), beta.has_value()},
                                   {gain.gamma ? listed(*gain.gamma) : Stored{}, beta ? listed(*beta) : Stored{}});
}

}  // namespace constshape::tool::tflite
