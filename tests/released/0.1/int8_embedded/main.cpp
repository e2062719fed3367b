// Runs the network on npy files, which have the source model's own layout and type.
// Inputs may hold several batches, stacked along the first axis. The outputs are then stacked too.

#include <constshape/cpu.hpp>
#include <constshape/io.hpp>
#include <constshape/profile.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "network.hpp"
#include "weights.hpp"

namespace cs = constshape;

namespace int8_embedded::program {

struct Port {
  const char* name;
  const char* type;
};

constexpr Port inputs[] = {{"image", "F32"}};
constexpr Port outputs[] = {{"output_0", "F32"}};

// The files are the inputs, then the outputs.
constexpr std::size_t first_input = 0;
constexpr std::size_t first_output = first_input + Net::input_count;

struct Arguments {
  std::vector<std::string> files;
  int repeat = 0;
  int threads = 1;
  bool profile = false;
};

bool overwrites(const std::string& output, const std::string& other) {
  std::error_code missing;
  return !output.starts_with("/dev/") && (output == other || std::filesystem::equivalent(output, other, missing));
}

/// The number that follows the option at `i`.
int number_after(const std::vector<std::string>& words, std::size_t i, int most) {
  const std::string text = i + 1 < words.size() ? words[i + 1] : "";
  const char* const end = text.data() + text.size();
  int number = 0;
  if (std::from_chars(text.data(), end, number).ptr == end && number >= 1 && number <= most) return number;
  throw std::invalid_argument(words[i] + " needs a whole number from 1 to " + std::to_string(most));
}

Arguments parse_arguments(const std::vector<std::string>& words) {
  Arguments arguments;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i] == "--repeat")
      arguments.repeat = number_after(words, i++, 1'000'000'000);
    else if (words[i] == "--threads")
      arguments.threads = number_after(words, i++, cs::cpu::max_threads);
    else if (words[i] == "--profile")
      arguments.profile = true;
    else
      arguments.files.push_back(words[i]);
  }
  for (std::size_t i = first_output; i < arguments.files.size(); ++i)
    for (std::size_t earlier = 0; earlier < i; ++earlier)
      if (overwrites(arguments.files[i], arguments.files[earlier]))
        throw std::invalid_argument(arguments.files[i] + " is named twice, so an output would overwrite it");
  const auto is_option = [](const std::string& word) { return word.starts_with("--"); };
  if (arguments.files.size() == first_output + Net::output_count && std::ranges::none_of(arguments.files, is_option))
    return arguments;
  const auto files = [](const auto& ports, const std::string& kind) {
    if (std::size(ports) == 1) return " " + kind + ".npy";
    std::string text;
    for (const Port& port : ports) text += " " + kind + "-" + port.name + ".npy";
    return text;
  };
  const std::string usage = "usage: int8_embedded";
  throw std::invalid_argument(usage + files(inputs, "input") + files(outputs, "output") +
                              " [--repeat N] [--threads N] [--profile]");
}

void check(const cs::Status& status, const std::string& subject = "") {
  if (!status) throw std::runtime_error(subject + status.message());
}

std::string describe(const cs::SavedTensor& array) {
  std::string text = array.type + " (";
  for (const std::int64_t extent : array.shape) text += (text.back() == '(' ? "" : ", ") + std::to_string(extent);
  return text + ")";
}

/// The batches of one input or output.
template <class Type>
struct Batches {
  static constexpr cs::ShapeValue shape = cs::ShapeOf<Type>::value;
  static constexpr std::size_t batch_size = cs::ShapeOf<Type>::size;

  std::vector<cs::ElementOf<Type>> values;

  std::size_t size() const { return values.size() / batch_size; }
  auto operator[](std::size_t i) { return cs::View<cs::ElementOf<Type>, cs::ShapeOf<Type>>(&values[i * batch_size]); }

  /// The type and shape of a file that holds `count` batches.
  static cs::SavedTensor array_of(std::size_t count, const Port& port) {
    cs::SavedTensor array{port.type, {shape.extents().begin(), shape.extents().end()}, {}};
    if (array.shape.empty() && count > 1) array.shape = {1};
    if (count > 1) array.shape[0] *= static_cast<std::int64_t>(count);
    return array;
  }

  void read(const std::string& path, const Port& port) {
    cs::SavedTensor array;
    check(cs::read_npy(path, array));
    if (array.type == port.type) check(cs::to_values(array, values), path + ": the array ");
    if (size() == 0 || array.shape != array_of(size(), port).shape)
      throw std::runtime_error(path + ": the array is " + describe(array) + ", and the input \"" + port.name +
                               "\" needs " + describe(array_of(1, port)));
  }

  void write(const std::string& path, const Port& port) const {
    cs::SavedTensor array = array_of(size(), port);
    check(cs::from_values(values, array), path + ": the array ");
    check(cs::write_npy(path, array));
  }
};

void print_median_time(int runs, const auto& infer) {
  std::vector<double> times;
  for (int i = 0; i < runs; ++i) {
    const auto start = std::chrono::steady_clock::now();
    infer();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  std::printf("median time: %.6f ms\n", (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2);
}

template <int... I, int... O>
void run(const Arguments& arguments, std::integer_sequence<int, I...>, std::integer_sequence<int, O...>) {
  std::tuple<Batches<Net::InputAt<I>>...> in;
  (std::get<I>(in).read(arguments.files[first_input + I], inputs[I]), ...);
  const std::size_t count = std::get<0>(in).size();
  if (((std::get<I>(in).size() != count) || ...))
    throw std::runtime_error("the inputs hold unequal numbers of batches");
  std::tuple<Batches<Net::OutputAt<O>>...> out;
  (std::get<O>(out).values.resize(count * std::get<O>(out).batch_size), ...);

  cs::cpu::Engine<Net> engine(cs::Weights<Net>(weights), {.threads = arguments.threads});
  if (engine.threads() < arguments.threads)
    std::fprintf(stderr, "warning: this program runs on one thread, because it was built without -fopenmp\n");
  const auto infer = [&](std::size_t batch) { engine.run(std::get<I>(in)[batch]..., std::get<O>(out)[batch]...); };
  for (std::size_t batch = 0; batch < count; ++batch) infer(batch);
  (std::get<O>(out).write(arguments.files[first_output + O], outputs[O]), ...);
  if (arguments.repeat > 0) print_median_time(arguments.repeat, [&] { infer(0); });
  if (!arguments.profile) return;
  (std::ranges::copy(std::get<I>(in)[0], engine.input<I>().begin()), ...);
  std::fputs(cs::cpu::profile(engine).text().c_str(), stdout);
}

void run(const std::vector<std::string>& words) {
  run(parse_arguments(words), std::make_integer_sequence<int, Net::input_count>{},
      std::make_integer_sequence<int, Net::output_count>{});
}

}  // namespace int8_embedded::program

int main(int argc, char** argv) {
  try {
    int8_embedded::program::run({argv, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return dynamic_cast<const std::invalid_argument*>(&error) ? 2 : 1;
  }
}
