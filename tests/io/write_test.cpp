#include <constshape/io/write_npy.hpp>
#include <constshape/io/write_safetensors.hpp>
#include <constshape/weights/saved_values.hpp>

#include <cmath>
#include <limits>

#include "support.hpp"

namespace io_test {
namespace {

std::string contents(const ScratchFile& file) {
  std::ostringstream text;
  text << std::ifstream(file.path(), std::ios::binary).rdbuf();
  return text.str();
}

std::uint16_t half(float value) {
  cs::SavedTensor tensor{"F16", {}, {}};
  REQUIRE(cs::from_values(Floats{value}, tensor));
  return cs::detail::load_little_endian<std::uint16_t>(tensor.bytes.data());
}

TEST_CASE("write_npy gives the array that NumPy saved, with its data aligned") {
  for (const std::string name : {"b1", "empty", "f2", "f4", "f8", "i1", "i8", "scalar", "u1", "u2", "vector"}) {
    CAPTURE(name);
    const std::string theirs = fixture("npy/" + name + ".npy");
    const cs::SavedTensor tensor = Npy::accepts(theirs);
    const ScratchFile file("old");
    REQUIRE(cs::write_npy(file.path(), tensor));
    const std::string ours = contents(file);
    CHECK(ours.substr(10, ours.find('}') - 9) == theirs.substr(10, theirs.find('}') - 9));
    CHECK((ours.size() - tensor.bytes.size()) % 64 == 0);
    CHECK(Npy::accepts(ours) == tensor);
  }
}

TEST_CASE("write_safetensors keeps every tensor, name and piece of metadata") {
  for (const std::string name : {"floats", "no_tensors", "oddities", "other_types"}) {
    cs::SavedTensors tensors = Safetensors::accepts(fixture("safetensors/" + name + ".safetensors"));
    tensors["a\"\\\n\xC3\xA9"] = {"U8", {1}, bytes_of("x")};
    const cs::Metadata metadata{{"", "\t"}, {"note", "\"quoted\""}};
    const ScratchFile file("old");
    REQUIRE(cs::write_safetensors(file.path(), tensors, metadata));
    cs::SavedTensors read;
    cs::Metadata read_metadata;
    REQUIRE(cs::read_safetensors(file.path(), read, &read_metadata));
    CHECK(read == tensors);
    CHECK(read_metadata == metadata);
  }
}

TEST_CASE("a write that fails names the cause, and leaves the earlier file") {
  const ScratchFile file("old");
  const cs::SavedTensor sound{"U8", {1}, bytes_of("x")};
  check_error(cs::write_npy(file.path(), {"BF16", {1}, bytes_of("xx")}), {file.path(), "no type for \"BF16\""});
  check_error(cs::write_npy(file.path(), {"F32", {2}, bytes_of("xx")}), {"holds 2 bytes", "need 8"});
  check_error(cs::write_safetensors(file.path(), {{"w", {"F32", {2}, bytes_of("xx")}}}), {"\"w\"", "needs 8 bytes"});
  check_error(cs::write_safetensors(file.path(), {{"w", {"float", {}, {}}}}), {"unknown dtype"});
  check_error(cs::write_safetensors(file.path(), {{"\xFF", sound}}), {"not UTF-8"});
  check_error(cs::write_safetensors(file.path(), {{"__metadata__", sound}}), {"reserved"});
  check_error(cs::write_safetensors(file.path(), {}, {{"key", "\xFF"}}), {"\"key\"", "not UTF-8"});
  CHECK(contents(file) == "old");
  CHECK_FALSE(std::filesystem::exists(file.path() + ".part0"));

  check_error(cs::write_npy(file.path() + "/inside.npy", sound), {"cannot create the file"});
  check_error(cs::write_npy("", sound), {"empty"});
}

TEST_CASE("a link is written through, not replaced") {
  const ScratchFile target("old");
  const ScratchFile link("");
  std::filesystem::remove(link.path());
  std::filesystem::create_symlink(target.path(), link.path());
  REQUIRE(cs::write_npy(link.path(), {"U8", {1}, bytes_of("x")}));
  CHECK(contents(target).starts_with("\x93NUMPY"));
}

TEST_CASE("a float becomes the nearest half, and a tie the even one") {
  int wrong = 0;
  for (std::uint16_t bits = 0; bits < 0x7BFF; ++bits) {
    const float value = cs::detail::from_f16(bits);
    const float tie = (value + cs::detail::from_f16(static_cast<std::uint16_t>(bits + 1))) / 2;
    wrong += cs::detail::to_f16(value) != bits || cs::detail::to_f16(std::nextafter(tie, 0.0F)) != bits ||
                     cs::detail::to_f16(tie) != bits + bits % 2 ||
                     cs::detail::to_f16(std::nextafter(tie, 1e9F)) != bits + 1
                 ? 1
                 : 0;
  }
  CHECK(wrong == 0);
  CHECK(half(-2) == 0xC000);
  CHECK(half(65519) == 0x7BFF);
  CHECK(half(65520) == 0x7C00);
  CHECK(half(-1e30F) == 0xFC00);
  CHECK(half(std::numeric_limits<float>::quiet_NaN()) % 0x8000 > 0x7C00);
}

TEST_CASE("values change their width only if they fit") {
  cs::SavedTensor wide{"I64", {2}, {}};
  REQUIRE(cs::from_values(std::vector<std::int32_t>{-1, 300}, wide));
  CHECK(wide.bytes == bytes_of(little_endian(UINT64_MAX, 8) + little_endian(300, 8)));
  std::vector<std::int16_t> fitting;
  REQUIRE(cs::to_values(wide, fitting));
  CHECK(fitting == std::vector<std::int16_t>{-1, 300});

  std::vector<std::int8_t> narrow{7};
  check_error(cs::to_values(wide, narrow), {"300 at index 1", "8 bits"});
  check_error(cs::to_values(cs::SavedTensor{"F32", {}, bytes_of("xxxx")}, narrow), {"not integers"});
  CHECK(narrow == std::vector<std::int8_t>{7});
  cs::SavedTensor bytes{"U8", {2}, {}};
  check_error(cs::from_values(fitting, bytes), {"-1 at index 0"});
  check_error(cs::from_values(narrow, bytes), {"is 2", "given 1 values"});
  check_error(cs::from_values(Floats{1, 2}, bytes), {"\"U8\"", "F32"});

  cs::SavedTensor doubles{"F64", {1}, {}};
  REQUIRE(cs::from_values(Floats{1}, doubles));
  CHECK(doubles.bytes == bytes_of(little_endian(0x3FF0'0000'0000'0000, 8)));
}

TEST_CASE("the ends of 32 and 64 bits are exact") {
  cs::SavedTensor wide{"I64", {2}, {}};
  std::vector<std::int32_t> narrow;
  REQUIRE(cs::from_values(std::vector<std::int64_t>{INT32_MIN, INT32_MAX}, wide));
  REQUIRE(cs::to_values(wide, narrow));
  CHECK(narrow == std::vector<std::int32_t>{INT32_MIN, INT32_MAX});
  REQUIRE(cs::from_values(std::vector<std::int64_t>{0, std::int64_t{INT32_MIN} - 1}, wide));
  check_error(cs::to_values(wide, narrow), {"-2147483649 at index 1", "32 bits"});

  const std::vector<std::uint64_t> huge{0, UINT64_MAX};
  check_error(cs::from_values(huge, wide), {"18446744073709551615 at index 1"});
  wide.type = "U64";
  std::vector<std::uint64_t> read;
  REQUIRE(cs::from_values(huge, wide));
  REQUIRE(cs::to_values(wide, read));
  CHECK(read == huge);
  check_error(cs::to_values(wide, narrow), {"18446744073709551615 at index 1"});
}

TEST_CASE("a bool is one byte, which is 0 or 1") {
  const std::vector<bool> flags{true, false, true};
  cs::SavedTensor saved{"BOOL", {3}, {}};
  REQUIRE(cs::from_values(flags, saved));
  CHECK(saved.bytes == bytes_of(little_endian(0x01'00'01, 3)));
  std::vector<bool> read;
  REQUIRE(cs::to_values(saved, read));
  CHECK(read == flags);

  check_error(cs::from_values(std::vector<int>{0, 1, 2}, saved), {"2 at index 2", "a bool"});
  saved.bytes[1] = std::byte{255};
  check_error(cs::to_values(saved, read), {"255 at index 1", "a bool"});
  CHECK(read == flags);
}

}  // namespace
}  // namespace io_test
