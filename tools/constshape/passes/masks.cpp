#include "passes/masks.hpp"

#include <algorithm>
#include <cmath>

#include "passes/match.hpp"

// NOLINTBEGIN(misc-no-recursion): each call is on an earlier tensor, and the depth is bounded.
namespace constshape::tool::ir {
namespace {

using Use = Mask::Use;

class Masks {
 public:
  explicit Masks(Extents scores) : scores_(std::move(scores)) {}

  std::optional<Masking> combine(const std::vector<Mask>& given) {
    for (const Mask& mask : given) add(mask);
    take_causal_masks();
    if (const std::optional<Mask> fill = masks_.size() == 1 ? as_fill(masks_[0]) : std::nullopt) {
      masks_.clear();
      add(*fill);
      take_causal_masks();
    }
    if (!std::ranges::all_of(masks_, [&](const Mask& mask) { return static_cast<bool>(spread(mask.view)); }))
      return std::nullopt;
    return are_alike_fills() ? by_logic() : by_sum();
  }

 private:
  static bool is_fill(const Mask& mask) { return mask.use != Use::added; }
  static Use opposite(Use use) { return use == Use::keeps_where ? Use::hides_where : Use::keeps_where; }

  /// With the rank of the scores, and an extent of 1 where it does not vary. Nothing if it cannot be had so.
  Tensor spread(const View& view) const {
    const std::optional<std::vector<Loops>> batch = divided(view.axes[0], {scores_.begin(), scores_.end() - 2});
    if (!batch) return {};
    View own{view.base, chained(*batch, {view.axes[1], view.axes[2]}), view.offset};
    Extents extents;
    for (Loops& loops : own.axes) {
      if (&loops != &own.axes.back() && stands_still(loops)) loops.clear();
      extents.push_back(extent_of(loops));
    }
    return tensor_of(own, extents);
  }

  /// The mask as a function of its input, for a base that is elementwise.
  static std::optional<Mask> of_input(const Mask& mask, std::size_t input, Use use, double value) {
    const std::optional<View> view = view_through(mask.view, mask.view.base->inputs[input]);
    return view ? std::optional(Mask{first_source_of(*view), use, value}) : std::nullopt;
  }

  /// How many keys the first query sees, if the mask is a constant that shows each later query one more, leaves those
  /// as they are, and gives all others a score of at most `hidden`. Nothing if they are fewer than `least`.
  std::optional<std::int64_t> first_seen(const Mask& mask, double hidden, std::int64_t least = 1) const {
    const Tensor x = has_values(mask.view.base) ? spread(mask.view) : Tensor();
    if (!x || (is_fill(mask) && mask.value == 0)) return std::nullopt;
    const auto added = [&](std::int64_t i) {
      const double element = x->array().at(i).real;
      return !is_fill(mask) ? element * mask.value
                            : ((element != 0) == (mask.use == Use::keeps_where) ? 0 : mask.value);
    };
    const std::int64_t keys = scores_.back();
    std::int64_t seen = 0;
    while (seen < keys && added(seen) == 0) ++seen;
    const std::int64_t queries = x->extent(-2);
    if (seen < least || (seen < keys && queries != at(scores_, scores_.size() - 2))) return std::nullopt;
    const bool holds = all_elements(
        x, [&](std::int64_t i) { return i % keys < seen + i / keys % queries ? added(i) == 0 : added(i) <= hidden; });
    return holds ? std::optional(seen) : std::nullopt;
  }

  /// What a mask negates, or the two that it joins if one is a constant that is causal or does nothing.
  std::vector<Mask> parts_of(const Mask& mask) const {
    const Tensor y = mask.view.base;
    if (y->is(F::logical_not))
      if (const std::optional<Mask> inner = of_input(mask, 0, opposite(mask.use), mask.value)) return {*inner};
    if (!y->is(!is_fill(mask) ? F::add : (mask.use == Use::keeps_where ? F::logical_and : F::logical_or))) return {};
    const std::optional<Mask> a = of_input(mask, 0, mask.use, mask.value);
    const std::optional<Mask> b = of_input(mask, 1, mask.use, mask.value);
    if (!a || !b || (!first_seen(*a, -HUGE_VAL) && !first_seen(*b, -HUGE_VAL))) return {};
    return {*a, *b};
  }

  /// Leaves out one that shows every key.
  void add(Mask mask, int depth = 4) {
    mask.view = first_source_of(mask.view);
    if (first_seen(mask, -HUGE_VAL, scores_.back())) return;
    const std::vector<Mask> parts = depth > 0 ? parts_of(mask) : std::vector<Mask>();
    for (const Mask& part : parts) add(part, depth - 1);
    if (parts.empty()) masks_.push_back(mask);
  }

  void take_causal_masks() {
    // Beside another mask, a query may see no key, and then it matters just how low the hidden scores are.
    const double hidden = masks_.size() == 1 ? hides_fully : -HUGE_VAL;
    for (std::size_t i = masks_.size(); i-- > 0;) {
      const bool overwrites = is_fill(masks_[i]) && std::isfinite(masks_[i].value);
      take_causal(i, hidden);
      if (overwrites) break;  // It would show again what the earlier ones hide.
    }
  }

  void take_causal(std::size_t i, double hidden) {
    const std::optional<std::int64_t> seen = first_seen(masks_[i], hidden);
    if (!seen) return;
    result_.past = std::min(*seen - 1, result_.past.value_or(*seen));
    masks_.erase(masks_.begin() + static_cast<std::ptrdiff_t>(i));
  }

  /// PyTorch makes a mask of bools one of floats, which it then adds.
  static std::optional<Mask> as_fill(const Mask& mask) {
    const Tensor y = mask.view.base;
    if (is_fill(mask) || !y->is(F::select)) return std::nullopt;
    const bool keeps = y->inputs[1]->number() == 0;
    const double value = y->inputs[keeps ? 2 : 1]->number().value_or(0) * mask.value;
    if (y->inputs[keeps ? 1 : 2]->number() != 0 || !(value <= absorbs)) return std::nullopt;
    return of_input(mask, 0, keeps ? Use::keeps_where : Use::hides_where, value);
  }

  /// A network holds constant floats more simply than constant bools.
  bool are_alike_fills() const {
    const auto is_like_first = [&](const Mask& mask) { return is_fill(mask) && mask.value == masks_[0].value; };
    const auto suits_sum = [](const Mask& mask) { return mask.view.base->is_constant() && mask.value <= absorbs; };
    return std::ranges::all_of(masks_, is_like_first) && !std::ranges::all_of(masks_, suits_sum);
  }

  Tensor kept_by(const Mask& mask) const {
    const Tensor x = spread(mask.view);
    return mask.use == Use::keeps_where ? x : reshape(unary(F::logical_not, unshaped(x)), x->extents);
  }

  std::optional<Masking> by_logic() {
    for (const Mask& mask : masks_)
      result_.mask = result_.mask ? binary(F::logical_and, result_.mask, kept_by(mask)) : kept_by(mask);
    const auto value = static_cast<float>(masks_[0].value);
    if (std::isfinite(value)) result_.masked_score = value;
    return value < HUGE_VALF ? std::optional(result_) : std::nullopt;
  }

  std::optional<Masking> by_sum() {
    Tensor& sum = result_.mask;
    for (const Mask& mask : masks_) {
      if (is_fill(mask) && mask.value > absorbs) return std::nullopt;
      if (is_fill(mask)) {
        const Tensor before = sum ? sum : mask.view.base->graph->constant(filled(Type::float32, {}, 0));
        sum = mask.use == Use::keeps_where ? select(spread(mask.view), before, mask.value)
                                           : select(spread(mask.view), mask.value, before);
      } else {
        const Tensor term = mask.value == 1 ? spread(mask.view) : spread(mask.view) * mask.value;
        sum = sum ? sum + term : term;
      }
    }
    return result_;
  }

  Extents scores_;
  std::vector<Mask> masks_;
  Masking result_;
};

}  // namespace

std::optional<Masking> masking_of(const std::vector<Mask>& masks, const Extents& scores) {
  return Masks(scores).combine(masks);
}

}  // namespace constshape::tool::ir
// NOLINTEND(misc-no-recursion)
