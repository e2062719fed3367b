#pragma once

// Each type-level alias traces the layer that it stands for, so that a shape rule is stated once.

#include <constshape/aliases/type_options.hpp>
#include <constshape/diagnostics/error.hpp>
#include <constshape/graph/trace.hpp>
#include <constshape/ops/layers.hpp>

#include <cstdint>

namespace constshape::detail {

/// An alias has no line of its own to report; the compiler adds the user's.
constexpr LayerName alias(const char* name) { return {name, SourceLine{}}; }

/// Makes a network function of a rule that takes options as types.
template <class Rule, class... Options>
struct WithOptions {
  static constexpr Tensor apply(Tensor x) {
    Settings settings = Settings::of<Options...>();
    const Tensor y = Rule::apply(alias(Rule::name), x, settings);
    settings.finish(alias(Rule::name), x);
    return y;
  }
};

template <class Policy>
struct ConvRule {
  static constexpr const char* name = "ConvShape";
  static constexpr Tensor apply(const LayerName& layer, Tensor x, Settings& settings) {
    auto options = settings.take_window<ConvOptions>();
    options.filters = settings.take_one("Filters");
    options.groups = settings.take_one("Groups", 1);
    return conv(layer, x, Policy{}, options);
  }
};

template <class Policy>
struct DepthwiseRule {
  static constexpr const char* name = "DepthwiseConvShape";
  static constexpr Tensor apply(const LayerName& layer, Tensor x, Settings& settings) {
    auto options = settings.take_window<DepthwiseOptions>();
    options.multiplier = settings.take_one("Multiplier", 1);
    return depthwise_conv(layer, x, Policy{}, options);
  }
};

template <class Policy>
struct ConvTransposeRule {
  static constexpr const char* name = "ConvTransposeShape";
  static constexpr Tensor apply(const LayerName& layer, Tensor x, Settings& settings) {
    auto options = settings.take_window<ConvTransposeOptions>();
    options.filters = settings.take_one("Filters");
    options.output_padding = settings.take("OutputPadding");
    options.groups = settings.take_one("Groups", 1);
    return conv_transpose(layer, x, Policy{}, options);
  }
};

template <class Policy>
struct PoolRule {
  static constexpr const char* name = "PoolShape";
  static constexpr Tensor apply(const LayerName& layer, Tensor x, Settings& settings) {
    settings.take("CountIncludePad");  // It changes no size.
    return max_pool(layer, x, Policy{}, settings.take_window<MaxPoolOptions>());
  }
};

struct AdaptivePoolRule {
  static constexpr const char* name = "AdaptivePoolShape";
  static constexpr Tensor apply(const LayerName& layer, Tensor x, Settings& settings) {
    return adaptive_avg_pool(layer, x, {settings.take("Size")});
  }
};

struct DenseRule {
  static constexpr const char* name = "DenseShape";
  static constexpr Tensor apply(const LayerName& layer, Tensor x, Settings& settings) {
    return dense(layer, x, {settings.take_one("Units")});
  }
};

struct PadRule {
  static constexpr const char* name = "PadShape";
  static constexpr Tensor apply(const LayerName& layer, Tensor x, Settings& settings) {
    if (const PerAxis both = settings.take("Pad"); both.given()) return pad(layer, x, {both, both});
    return pad(layer, x, {settings.take("PadBefore", 0), settings.take("PadAfter", 0)});
  }
};

struct ResizeRule {
  static constexpr const char* name = "ResizeShape";
  static constexpr Tensor apply(const LayerName& layer, Tensor x, Settings& settings) {
    BilinearOptions options{.size = settings.take("Size"), .coordinates = Coordinates::asymmetric};
    const PerAxis factor = settings.take("Factor");
    for (int i = 0; i < max_rank; ++i) options.factor.values[i] = static_cast<double>(factor.values[i]);
    options.factor.count = factor.count;
    return resize_bilinear(layer, x, options);
  }
};

template <bool ToSpace>
struct BlockRule {
  static constexpr const char* name = ToSpace ? "DepthToSpaceShape" : "SpaceToDepthShape";
  static constexpr Tensor apply(const LayerName& layer, Tensor x, Settings& settings) {
    const BlockOptions options{settings.take_one("Block"), BlockOrder::dcr};
    return ToSpace ? depth_to_space(layer, x, options) : space_to_depth(layer, x, options);
  }
};

struct GlobalPoolRule {
  static constexpr Tensor apply(Tensor x) { return global_avg_pool(alias("GlobalPoolShape"), x); }
};

struct FlattenRule {
  static constexpr Tensor apply(Tensor x) { return flatten(alias("FlattenShape"), x); }
};

struct ElementwiseRule {
  static constexpr Tensor apply(Tensor a, Tensor b) { return add(alias("ElementwiseShape"), a, b); }
};

struct BroadcastRule {
  static constexpr Tensor apply(Tensor x, Tensor like) { return broadcast_like(alias("BroadcastShape"), x, like); }
};

template <Axis A, class... Inputs>
struct ConcatRule {
  static constexpr Tensor apply(AsTensor<Inputs>... x) { return concat(alias("ConcatShape"), {x...}, A); }
};

template <Axis... A>
struct ReduceRule {
  static constexpr Tensor apply(Tensor x) { return reduce_mean(alias("ReduceShape"), x, {A...}); }
};

template <Axis... A>
struct SqueezeRule {
  static constexpr Tensor apply(Tensor x) { return squeeze(alias("SqueezeShape"), x, {A...}); }
};

template <Axis A, int Position>
struct UnsqueezeRule {
  static constexpr Tensor apply(Tensor x) { return unsqueeze(alias("UnsqueezeShape"), x, A, Position); }
};

template <Layout L, std::int64_t... Extents>
struct ReshapeRule {
  static constexpr Tensor apply(Tensor x) { return reshape(alias("ReshapeShape"), x, LaidOut<L, Extents...>::value); }
};

template <Axis... A>
struct TransposeRule {
  static constexpr Tensor apply(Tensor x) { return transpose(alias("TransposeShape"), x, {A...}); }
};

template <Layout L>
struct LayoutRule {
  static constexpr Tensor apply(Tensor x) { return to_layout(alias("LayoutShape"), x, L); }
};

template <Axis A, std::int64_t Begin, std::int64_t End, std::int64_t Step>
struct SliceRule {
  static constexpr Tensor apply(Tensor x) { return constshape::slice(alias("SliceShape"), x, {{A, Begin, End, Step}}); }
};

/// The id of a valid declaration's output, or else -1.
template <class Declaration>
constexpr int output_id(int index = 0) {
  if constexpr (outline<Declaration>.valid)
    return graph_of<Declaration>.output(index);
  else
    return -1;
}

/// A rule and its inputs. It reads in an error as the user wrote it, which a function pointer would not.
template <class Rule, class... Inputs>
struct Applied : Traced<Declared<&Rule::apply, Inputs...>> {
  using Declaration = Declared<&Rule::apply, Inputs...>;
  using Type = typename NodeType<Declaration, Declaration::follows_error ? -1 : output_id<Declaration>()>::Type;
};

}  // namespace constshape::detail
