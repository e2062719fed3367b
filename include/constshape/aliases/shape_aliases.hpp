#pragma once

// Shape arithmetic on types alone. An alias whose result would be invalid is one compiler error.

#include <constshape/aliases/rules.hpp>
#include <constshape/aliases/type_options.hpp>
#include <constshape/padding/policy.hpp>

#include <cstdint>

namespace constshape {

/// Of `conv`. It takes Filters, Kernel, Stride, Dilation, Pad, PadBefore, PadAfter and Groups, in any order.
template <class Input, PaddingPolicy Policy, class... Options>
using ConvShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::ConvRule<Policy>, Options...>, Input>>::Type;

/// Of `depthwise_conv`. It takes Multiplier in place of Filters and Groups.
template <class Input, PaddingPolicy Policy, class... Options>
using DepthwiseConvShape = typename detail::Report<
    detail::Applied<detail::WithOptions<detail::DepthwiseRule<Policy>, Options...>, Input>>::Type;

/// Of `conv_transpose`. It takes the options of ConvShape, and OutputPadding.
template <class Input, PaddingPolicy Policy, class... Options>
using ConvTransposeShape = typename detail::Report<
    detail::Applied<detail::WithOptions<detail::ConvTransposeRule<Policy>, Options...>, Input>>::Type;

/// Of `max_pool` and `avg_pool`. The stride is 1 unless it is given.
template <class Input, PaddingPolicy Policy, class... Options>
using PoolShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::PoolRule<Policy>, Options...>, Input>>::Type;

/// Of the global pools, which leave an extent of 1 along each spatial axis.
template <class Input>
using GlobalPoolShape = typename detail::Report<detail::Applied<detail::GlobalPoolRule, Input>>::Type;

/// Of the adaptive pools. It takes Size.
template <class Input, class... Options>
using AdaptivePoolShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::AdaptivePoolRule, Options...>, Input>>::Type;

/// Of `dense`. It takes Units.
template <class Input, class... Options>
using DenseShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::DenseRule, Options...>, Input>>::Type;

/// Of `flatten`.
template <class Input>
using FlattenShape = typename detail::Report<detail::Applied<detail::FlattenRule, Input>>::Type;

/// Of add, sub, mul, div, max and min.
template <class A, class B>
using ElementwiseShape = typename detail::Report<detail::Applied<detail::ElementwiseRule, A, B>>::Type;

/// Of `broadcast_like`.
template <class Input, class Like>
using BroadcastShape = typename detail::Report<detail::Applied<detail::BroadcastRule, Input, Like>>::Type;

/// Of `concat` along `A`.
template <Axis A, class... Inputs>
using ConcatShape = typename detail::Report<detail::Applied<detail::ConcatRule<A, Inputs...>, Inputs...>>::Type;

/// A reduction keeps its axes, with an extent of 1. `SqueezeShape` removes such axes, and `UnsqueezeShape` inserts one.
template <class Input, Axis... A>
using ReduceShape = typename detail::Report<detail::Applied<detail::ReduceRule<A...>, Input>>::Type;

template <class Input, Axis... A>
using SqueezeShape = typename detail::Report<detail::Applied<detail::SqueezeRule<A...>, Input>>::Type;

template <class Input, Axis A, int Position>
using UnsqueezeShape = typename detail::Report<detail::Applied<detail::UnsqueezeRule<A, Position>, Input>>::Type;

/// Of `reshape`. One extent may be -1.
template <class Input, Layout L, std::int64_t... Extents>
using ReshapeShape = typename detail::Report<detail::Applied<detail::ReshapeRule<L, Extents...>, Input>>::Type;

/// Of `transpose`.
template <class Input, Axis... Order>
using TransposeShape = typename detail::Report<detail::Applied<detail::TransposeRule<Order...>, Input>>::Type;

/// Of to_layout.
template <class Input, Layout L>
using LayoutShape = typename detail::Report<detail::Applied<detail::LayoutRule<L>, Input>>::Type;

/// Of slice, crop and split.
template <class Input, Axis A, std::int64_t Begin, std::int64_t End = unset, std::int64_t Step = 1>
using SliceShape = typename detail::Report<detail::Applied<detail::SliceRule<A, Begin, End, Step>, Input>>::Type;

/// Of `pad`. It takes Pad, or PadBefore and PadAfter.
template <class Input, class... Options>
using PadShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::PadRule, Options...>, Input>>::Type;

/// Of the resizes. It takes Size or Factor.
template <class Input, class... Options>
using ResizeShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::ResizeRule, Options...>, Input>>::Type;

/// `DepthToSpaceShape` and `SpaceToDepthShape` take Block.
template <class Input, class... Options>
using DepthToSpaceShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::BlockRule<true>, Options...>, Input>>::Type;

template <class Input, class... Options>
using SpaceToDepthShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::BlockRule<false>, Options...>, Input>>::Type;

}  // namespace constshape
