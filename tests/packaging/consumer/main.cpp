#include <constshape/cpu.hpp>

#if CONSTSHAPE_VERSION < 100 || (defined(PACKAGE_VERSION) && PACKAGE_VERSION != CONSTSHAPE_VERSION)
#error "The headers' version is not that of the package."
#endif

namespace cs = constshape;

namespace {
constexpr cs::Tensor largest(cs::Tensor x) { return cs::global_max_pool(x); }
}  // namespace

int main() {
  cs::cpu::Engine<cs::Network<largest, cs::Nwc<1, 4, 1>>> engine;
  engine.input()[2] = 7;
  engine.run();
  return engine.output()[0] == 7 ? 0 : 1;
}
