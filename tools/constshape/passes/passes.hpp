#pragma once

// The rewrites that the graph offers each new node to. They go by structure and constants alone, and put in a node's
// place only what is equal to it by construction, up to the rounding of floats in a layer that is made whole again.

#include "ir/algebra.hpp"

namespace constshape::tool::ir {

/// Works out a node whose inputs are constants, in its own type.
Tensor fold_constants(const Node& node);
/// Drops a node that changes nothing.
Tensor drop_identities(const Node& node);
/// Shortens a chain of reshapes and transpositions.
Tensor drop_detours(const Node& node);
/// Spells out, exactly, what the library has no layer for.
Tensor legalize(const Node& node);

// These find the layers that exporters take apart. A match starts from a chain's last node.
Tensor narrow_to_1d(const Node& node);
Tensor fuse_window(const Node& node);
Tensor fuse_movement(const Node& node);
Tensor fuse_spectrum(const Node& node);
Tensor fuse_layer_norm(const Node& node);
Tensor fuse_rotary(const Node& node);
Tensor fuse_activation(const Node& node);
Tensor fuse_affine(const Node& node);
Tensor fuse_attention(const Node& node);
Tensor fuse_cell(const Node& node);
Tensor shorten_sequence(const Node& node);

inline constexpr Rewrite exact_passes[] = {fold_constants, drop_identities, legalize};
inline constexpr Rewrite all_passes[] = {fold_constants, drop_identities,  narrow_to_1d,  fuse_window,
                                         fuse_movement,  drop_detours,     fuse_spectrum, fuse_layer_norm,
                                         fuse_rotary,    fuse_activation,  fuse_affine,   fuse_attention,
                                         fuse_cell,      shorten_sequence, legalize};

/// One element of a function's result. `x` and `y` are of `type`, and `y` is unused by a function of one operand.
Number evaluate(const Elementwise& op, Type type, Number x, Number y);

/// Within one operation of the file, floats of 16 bits are worked out in float32, as the frameworks do.
constexpr Type working_type(Type type) { return is_real(type) && facts_of(type).bits == 16 ? Type::float32 : type; }

/// The function that takes a reduction one element further.
constexpr Function step_of(Reduction reduction) {
  if (reduction == Reduction::max || reduction == Reduction::min) return reduction == Reduction::max ? F::max : F::min;
  return reduction == Reduction::prod ? F::mul : F::add;
}

}  // namespace constshape::tool::ir
