#include <mma.h>

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace {

constexpr unsigned side = 16;
constexpr unsigned own = 8;

/// Where the calling lane's elements lie, after the checks that a GPU leaves to the programmer.
template <class T>
T* own_elements(T* matrix, unsigned pitch) {
  const auto address = reinterpret_cast<std::uintptr_t>(matrix);
  emulator::require(address % 32 == 0 && pitch * sizeof(T) % 32 == 0,
                    "each row of a fragment must start on a multiple of 32 bytes");
  const auto* all = static_cast<const std::uintptr_t*>(emulator::exchange(&address, sizeof address));
  emulator::require(all[0] == address, "the lanes of a warp must name the same fragment");
  return matrix + (std::size_t{emulator::lane() / 2} * pitch + std::size_t{emulator::lane() % 2} * own);
}

/// Calls `add(sum, word of A, word of B)` along the depth, for each of the calling lane's sums.
template <class Sum, class Add>
void multiply_words(Sum (&sums)[4], const std::uint32_t (&a)[4], const std::uint32_t (&b)[2], const Add& add) {
  struct Operands {
    std::uint32_t a[4];
    std::uint32_t b[2];
  };
  const Operands mine{{a[0], a[1], a[2], a[3]}, {b[0], b[1]}};
  const auto* lanes = static_cast<const Operands*>(emulator::exchange(&mine, sizeof mine));
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned row = emulator::lane() / 4 + i / 2 * 8;
    const unsigned column = emulator::lane() % 4 * 2 + i % 2;
    for (unsigned k = 0; k < 8; ++k)
      add(sums[i], lanes[row % 8 * 4 + k % 4].a[k / 4 * 2 + row / 8], lanes[column * 4 + k % 4].b[k / 4]);
  }
}

}  // namespace

void emulator::mma(float (&sums)[4], const std::uint32_t (&a)[4], const std::uint32_t (&b)[2]) {
  multiply_words(sums, a, b, [](float& sum, std::uint32_t left, std::uint32_t right) {
    const auto p = std::bit_cast<__half2_raw>(left);
    const auto q = std::bit_cast<__half2_raw>(right);
    sum += static_cast<float>(p.x) * static_cast<float>(q.x) + static_cast<float>(p.y) * static_cast<float>(q.y);
  });
}

void emulator::mma(std::uint32_t (&sums)[4], const std::uint32_t (&a)[4], const std::uint32_t (&b)[2]) {
  multiply_words(sums, a, b, [](std::uint32_t& sum, std::uint32_t left, std::uint32_t right) {
    sum += static_cast<std::uint32_t>(__dp4a(static_cast<int>(left), static_cast<int>(right), 0));
  });
}

__half::__half(float value) {
  const float size = std::abs(value);
  unsigned bits = std::isnan(value) ? 0x7E00 : 0x7C00;
  if (size < 65520) {
    // The significand counts steps of 2^(exponent - 10). Rounding up to 2048 carries into the exponent, as it should.
    const int exponent = size < 0x1p-14F ? -14 : std::ilogb(size);
    bits = static_cast<unsigned>((exponent + 14) * 1024 + std::lrint(std::ldexp(size, 10 - exponent)));
  }
  bits_ = static_cast<std::uint16_t>(bits | (std::signbit(value) ? 0x8000U : 0U));
}

__half::operator float() const {
  const unsigned shifted = (bits_ & 0x7FFFU) << 13U;
  const bool finite = (bits_ & 0x7C00U) != 0x7C00U;
  const float size = finite ? std::bit_cast<float>(shifted) * 0x1p112F : std::bit_cast<float>(shifted | 0x7F800000U);
  return (bits_ & 0x8000U) != 0 ? -size : size;
}

namespace nvcuda::wmma {

void fill_fragment(Sums& sums, float value) {
  for (float& element : sums.elements) element = value;
}

void load_matrix_sync(emulator::Fragment& operand, const __half* from, unsigned pitch) {
  from = own_elements(from, pitch);
  for (float& element : operand.elements) element = static_cast<float>(*from++);
}

void store_matrix_sync(float* to, const Sums& sums, unsigned pitch, layout_t /*layout*/) {
  to = own_elements(to, pitch);
  for (const float element : sums.elements) *to++ = element;
}

void mma_sync(Sums& result, const Left& left, const Right& right, const Sums& sums) {
  struct Operands {
    emulator::Fragment left;
    emulator::Fragment right;
  };
  const Operands mine{left, right};
  const auto* lanes = static_cast<const Operands*>(emulator::exchange(&mine, sizeof mine));
  const unsigned row = emulator::lane() / 2;
  Sums total = sums;
  for (unsigned k = 0; k < side; ++k) {
    const float factor = lanes[2 * row + k / own].left.elements[k % own];
    const emulator::Fragment line = lanes[2 * k + emulator::lane() % 2].right;
    for (unsigned i = 0; i < own; ++i) total.elements[i] += factor * line.elements[i];
  }
  result = total;
}

}  // namespace nvcuda::wmma
