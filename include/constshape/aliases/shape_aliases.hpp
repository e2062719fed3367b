#pragma once

// Shape arithmetic on types alone. An alias whose result would be invalid is one compiler error.

#include <constshape/aliases/rules.hpp>
#include <constshape/aliases/type_options.hpp>
#include <constshape/padding/policy.hpp>

#include <cstdint>

namespace constshape {

/// Takes Filters, Kernel, Stride, Dilation, Pad, PadBefore, PadAfter and Groups, in any order.
template <class Input, PaddingPolicy Policy, class... Options>
using ConvShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::ConvRule<Policy>, Options...>, Input>>::Type;

/// Takes Multiplier in place of Filters and Groups.
template <class Input, PaddingPolicy Policy, class... Options>
using DepthwiseConvShape = typename detail::Report<
    detail::Applied<detail::WithOptions<detail::DepthwiseRule<Policy>, Options...>, Input>>::Type;

/// Takes OutputPadding too.
template <class Input, PaddingPolicy Policy, class... Options>
using ConvTransposeShape = typename detail::Report<
    detail::Applied<detail::WithOptions<detail::ConvTransposeRule<Policy>, Options...>, Input>>::Type;

/// The stride is 1 unless it is given.
template <class Input, PaddingPolicy Policy, class... Options>
using PoolShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::PoolRule<Policy>, Options...>, Input>>::Type;

template <class Input>
using GlobalPoolShape = typename detail::Report<detail::Applied<detail::GlobalPoolRule, Input>>::Type;

/// Takes Size.
template <class Input, class... Options>
using AdaptivePoolShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::AdaptivePoolRule, Options...>, Input>>::Type;

/// Takes Units.
template <class Input, class... Options>
using DenseShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::DenseRule, Options...>, Input>>::Type;

template <class Input>
using FlattenShape = typename detail::Report<detail::Applied<detail::FlattenRule, Input>>::Type;

/// Of add, sub, mul, div, max and min.
template <class A, class B>
using ElementwiseShape = typename detail::Report<detail::Applied<detail::ElementwiseRule, A, B>>::Type;

template <class Input, class Like>
using BroadcastShape = typename detail::Report<detail::Applied<detail::BroadcastRule, Input, Like>>::Type;

template <Axis A, class... Inputs>
using ConcatShape = typename detail::Report<detail::Applied<detail::ConcatRule<A, Inputs...>, Inputs...>>::Type;

/// The axes stay, with an extent of 1. SqueezeShape removes them.
template <class Input, Axis... A>
using ReduceShape = typename detail::Report<detail::Applied<detail::ReduceRule<A...>, Input>>::Type;

template <class Input, Axis... A>
using SqueezeShape = typename detail::Report<detail::Applied<detail::SqueezeRule<A...>, Input>>::Type;

template <class Input, Axis A, int Position>
using UnsqueezeShape = typename detail::Report<detail::Applied<detail::UnsqueezeRule<A, Position>, Input>>::Type;

/// One extent may be -1.
template <class Input, Layout L, std::int64_t... Extents>
using ReshapeShape = typename detail::Report<detail::Applied<detail::ReshapeRule<L, Extents...>, Input>>::Type;

template <class Input, Axis... Order>
using TransposeShape = typename detail::Report<detail::Applied<detail::TransposeRule<Order...>, Input>>::Type;

/// Of to_layout.
template <class Input, Layout L>
using LayoutShape = typename detail::Report<detail::Applied<detail::LayoutRule<L>, Input>>::Type;

/// Of slice, crop and split.
template <class Input, Axis A, std::int64_t Begin, std::int64_t End = unset, std::int64_t Step = 1>
using SliceShape = typename detail::Report<detail::Applied<detail::SliceRule<A, Begin, End, Step>, Input>>::Type;

/// Takes Pad, or PadBefore and PadAfter.
template <class Input, class... Options>
using PadShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::PadRule, Options...>, Input>>::Type;

/// Takes Size or Factor.
template <class Input, class... Options>
using ResizeShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::ResizeRule, Options...>, Input>>::Type;

/// Takes Block.
template <class Input, class... Options>
using DepthToSpaceShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::BlockRule<true>, Options...>, Input>>::Type;

/// Takes Block.
template <class Input, class... Options>
using SpaceToDepthShape =
    typename detail::Report<detail::Applied<detail::WithOptions<detail::BlockRule<false>, Options...>, Input>>::Type;

}  // namespace constshape
