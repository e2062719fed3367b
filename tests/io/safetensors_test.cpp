#include <doctest/doctest.h>

#include <cstddef>
#include <string>

#include <constshape/io/safetensors.hpp>

#include "support.hpp"

namespace io_test {
namespace {

using namespace std::string_literals;

std::string safetensors_of(const std::string& header, const std::string& data = "") {
  return little_endian(header.size(), 8) + header + data;
}

std::string entry(const std::string& name, const std::string& type, const std::string& shape,
                  const std::string& offsets) {
  return '"' + name + R"(":{"dtype":")" + type + R"(","shape":[)" + shape + R"(],"data_offsets":[)" + offsets + "]}";
}

std::string one_tensor(const std::string& type, const std::string& shape, const std::string& offsets,
                       std::size_t size = 0) {
  return safetensors_of('{' + entry("w", type, shape, offsets) + '}', std::string(size, 'x'));
}

std::string two_tensors(const std::string& a_offsets, const std::string& b_offsets, std::size_t size) {
  return safetensors_of('{' + entry("a", "U8", "4", a_offsets) + ',' + entry("b", "U8", "4", b_offsets) + '}',
                        std::string(size, 'x'));
}

std::string named(const std::string& name, const std::string& type = "U8") {
  return safetensors_of('{' + entry(name, type, "0", "0,0") + '}');
}

std::string with_ignored_value(const std::string& json) {
  return safetensors_of(R"({"w":{"dtype":"U8","shape":[0],"data_offsets":[0,0],"extra":)" + json + "}}");
}

TEST_CASE("safetensors: each floating-point type gives the saved values") {
  const cs::SavedTensors tensors = Safetensors::accepts(fixture("safetensors/floats.safetensors"));
  CHECK(tensors.size() == 4);
  for (const char* type : {"F16", "BF16", "F32", "F64"}) {
    const cs::SavedTensor& tensor = tensors.at(type);
    CHECK(tensor.type == type);
    CHECK(tensor.shape == Shape{2, 3});
    CHECK(floats_of(tensor) == Floats{0, 1, -2, 0.5, -0.25, 96});
  }
}

TEST_CASE("safetensors: types that cannot be converted still open") {
  const cs::SavedTensors tensors = Safetensors::accepts(fixture("safetensors/other_types.safetensors"));
  CHECK(tensors.size() == 16);
  for (const auto& item : tensors) {
    CHECK(item.second.type == item.first);
    CHECK(item.second.bytes == bytes_of(std::string(8, '\1')));
  }
  for (const char* type : {"F6_E2M3", "F6_E3M2"}) Safetensors::accepts(one_tensor(type, "4", "0,3", 3));
}

TEST_CASE("safetensors: scalars, empty tensors, odd names and metadata") {
  const cs::SavedTensors tensors = Safetensors::accepts(fixture("safetensors/oddities.safetensors"));
  CHECK(tensors.size() == 3);
  CHECK(tensors.at("scalar").shape.empty());
  CHECK(floats_of(tensors.at("scalar")) == Floats{2.5});
  CHECK(tensors.at("empty") == cs::SavedTensor{"F32", {2, 0, 3}, {}});
  CHECK(floats_of(tensors.at("quote\" slash\\ line\n bell\a \u00e9 \u91cd \U0001f600")) == Floats{7});
  CHECK(Safetensors::accepts(fixture("safetensors/no_tensors.safetensors")).empty());
  CHECK(Safetensors::accepts(safetensors_of(R"({"__metadata__":null})")).empty());
}

TEST_CASE("safetensors: keys come in any order, with any spacing") {
  const std::string header = R"( { "b" : { "data_offsets" : [ 2 , 3 ] , "shape" : [ ] , "dtype" : "I8" } ,
    "__metadata__": {}, "none": {"shape": [0], "data_offsets": [2, 2], "dtype": "F32"},
    "a": {"shape": [2], "dtype": "U8", "data_offsets": [0, 2]} }   )";
  const cs::SavedTensors wanted{
      {"a", {"U8", {2}, bytes_of("xy")}}, {"b", {"I8", {}, bytes_of("z")}}, {"none", {"F32", {0}, {}}}};
  CHECK(Safetensors::accepts(safetensors_of(header + "\t\r\n", "xyz")) == wanted);
}

TEST_CASE("safetensors: escapes in a name are decoded") {
  CHECK(Safetensors::accepts(named(R"(\"\\\/\b\f\n\r\t)")).contains("\"\\/\b\f\n\r\t"));
  CHECK(Safetensors::accepts(named("\\u0041\\u00e9\\u91CD\\ud83d\\uDE00")).contains("A\u00e9\u91cd\U0001f600"));
  CHECK(Safetensors::accepts(named("\\u0080\\u07ff\\u0800\\udbff\\udfff"))
            .contains("\xC2\x80\u07ff\u0800\xF4\x8F\xBF\xBF"));
  CHECK(Safetensors::accepts(named("a\\u0000b")).contains("a\0b"s));
}

TEST_CASE("safetensors: a malformed string is refused") {
  Safetensors::refuses(named("\\q"), {"expected a JSON escape"});
  for (const char* name : {"\\u12", "\\u+123", "\\u12g4"}) Safetensors::refuses(named(name), {"four hexadecimal"});
  for (const char* name : {"\\ud83d", "\\ude00\\ud83d", "\\ud83d\\u0041"}) {
    Safetensors::refuses(named(name), {"half of a surrogate pair"});
  }
  for (const char* name : {"\n", "\x80", "\xC3", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"}) {
    Safetensors::refuses(named(name), {"expected UTF-8 text"});
  }
}

TEST_CASE("safetensors: an unknown key is skipped if its value is JSON") {
  for (const char* json :
       {"0", "-1.5e+3", "2E-1", "true", "null", "[]", "{ }", R"([1, {"a": [false, "]"], "b": {}}])"}) {
    Safetensors::accepts(with_ignored_value(json));
  }
  for (const char* json : {"", "01", "1.", "-", "1e", "+1", "NaN", "[1,]", "[1}", "[1 2]", "{1}", R"({"a":1,})"}) {
    Safetensors::refuses(with_ignored_value(json), {"tensor \"w\": expected"});
  }
}

TEST_CASE("safetensors: a malformed header is refused") {
  Safetensors::refuses(safetensors_of(""), {"expected `{` but found nothing more at byte 0 of the header"});
  Safetensors::refuses(safetensors_of("[]"), {"expected `{` but found `[]`"});
  Safetensors::refuses(safetensors_of("{}\0"s), {"expected only padding but found `\\x00` at byte 2"});
  Safetensors::refuses(safetensors_of('{' + entry("w", "U8", "0", "0,0") + ",}"), {"expected a string"});
  Safetensors::refuses(safetensors_of(R"({"w":1})"), {"tensor \"w\": expected `{`"});
  Safetensors::refuses(safetensors_of(R"({"w":{"shape":[],"data_offsets":[0,0]}})"), {"\"w\"", "\"dtype\" is missing"});
  Safetensors::refuses(safetensors_of(R"({"w":{"dtype":"U8","data_offsets":[0,1]}})", "x"), {"\"shape\" is missing"});
  Safetensors::refuses(safetensors_of(R"({"w":{"dtype":"U8","shape":[0]}})"), {"\"data_offsets\" is missing"});
  Safetensors::refuses(safetensors_of(R"({"__metadata__":{"epoch":3}})"), {"only strings", "\"epoch\""});
  Safetensors::refuses(one_tensor("U8", "0", "0"), {"expected `,`"});
  Safetensors::refuses(one_tensor("U8", "0", "0,0,0"), {"expected `]`"});
  Safetensors::refuses(one_tensor("F24", "0", "0,0"), {R"(tensor "w" has the unknown dtype "F24")"});
  for (const char* extent : {"1.0", "1e2", "01", "-0", "+1", "\"1\"", "1,"}) {
    Safetensors::refuses(one_tensor("U8", extent, "0,1", 1), {"expected a whole number"});
  }
}

TEST_CASE("safetensors: a header that stops anywhere is refused") {
  const std::string header = '{' + entry("\u00e9\\ud83d\\ude00", "U8", "1,0", "0,0") + R"(,"__metadata__":{"a":"b"}})";
  for (std::size_t size = 0; size < header.size(); ++size) {
    Safetensors::refuses(safetensors_of(header.substr(0, size)), {"of the header"});
  }
}

TEST_CASE("safetensors: nothing may be declared twice") {
  const std::string header = '{' + entry("w", "U8", "1", "0,1") + ',' + entry("\\u0077", "U8", "1", "1,2") + '}';
  Safetensors::refuses(safetensors_of(header, "xy"), {"tensor \"w\" appears twice"});
  Safetensors::refuses(with_ignored_value(R"(0,"shape":[0])"), {"\"shape\" appears twice"});
  Safetensors::refuses(safetensors_of(R"({"__metadata__":{},"__metadata__":{}})"), {"\"__metadata__\" appears twice"});
}

TEST_CASE("safetensors: the shape must be possible and match the offsets") {
  Safetensors::refuses(one_tensor("F32", "2,3", "0,20", 20), {"tensor \"w\" (F32, 2x3) needs 24 bytes", "span 20"});
  Safetensors::refuses(one_tensor("F32", "-2,-3", "0,24", 24), {"(F32, -2x-3)", "negative or too large"});
  Safetensors::refuses(one_tensor("F32", "4294967296,4294967296", "0,0"), {"negative or too large"});
  Safetensors::refuses(one_tensor("U8", "18446744073709551616", "0,0"), {"18446744073709551616 is too large"});
  Safetensors::refuses(one_tensor("F4", "3", "0,2", 2), {"(F4, 3)", "whole number of bytes"});
}

TEST_CASE("safetensors: the offsets must cover the data exactly once") {
  Safetensors::refuses(two_tensors("0,4", "2,6", 6), {R"("b" (U8, 4) at data_offsets [2, 6] overlaps tensor "a")"});
  Safetensors::refuses(two_tensors("0,4", "0,4", 4), {"overlaps"});
  Safetensors::refuses(two_tensors("0,4", "8,4", 8), {"\"b\"", "reversed data_offsets [8, 4]"});
  Safetensors::refuses(two_tensors("-4,0", "0,4", 4), {"\"a\"", "negative data_offsets [-4, 0]"});
  Safetensors::refuses(two_tensors("0,4", "6,10", 10), {"\"b\"", "a hole of 2 bytes"});
  Safetensors::refuses(two_tensors("3,7", "7,11", 11), {"\"a\"", "a hole of 3 bytes"});
  Safetensors::refuses(two_tensors("0,4", "4,8", 7), {"truncated", "\"b\"", "past the end of the 7 bytes"});
  Safetensors::refuses(two_tensors("0,4", "4,8", 13), {"the last 5 bytes belong to no tensor"});
  // These sizes wrap to 4 in 32 bits.
  Safetensors::refuses(one_tensor("U8", "4294967300", "0,4294967300", 4), {"past the end of the 4 bytes"});
  Safetensors::refuses(little_endian(4294967300, 8) + "{}  ", {"claims 4294967300 bytes"});
}

TEST_CASE("safetensors: a file that is cut anywhere is called truncated") {
  const std::string file = fixture("safetensors/floats.safetensors");
  for (std::size_t size = 1; size < file.size(); ++size) Safetensors::refuses(file.substr(0, size), {"truncated"});
  Safetensors::refuses(file.substr(0, 5), {"the header's length needs 8 bytes, with only 5 left"});
  Safetensors::refuses(file.substr(0, 20), {"the header needs", "with only 12 left"});
}

TEST_CASE("safetensors: the limits hold") {
  using namespace cs::file_limits;
  Safetensors::refuses(little_endian(safetensors_header_bytes, 8) + "{}", {"truncated"});
  Safetensors::refuses(little_endian(safetensors_header_bytes + 1, 8) + "{}", {"over the limit of 100000000"});
  Safetensors::accepts(one_tensor("U8", repeated("1,", rank - 1) + '1', "0,1", 1));
  Safetensors::refuses(one_tensor("U8", repeated("1,", rank) + '1', "0,1", 1), {"more than 64 dimensions"});
  const auto nested = [](std::size_t depth) { return repeated("[", depth) + repeated("]", depth); };
  Safetensors::accepts(with_ignored_value(nested(json_depth)));
  Safetensors::refuses(with_ignored_value(nested(json_depth + 1)), {"nested more than 64 levels"});
  Safetensors::refuses(safetensors_of(R"({"__metadata__":)" + repeated(R"({"a":)", 100'000)),
                       {"nested more than 64 levels"});
}

TEST_CASE("safetensors: a name from the file is shown safely") {
  Safetensors::refuses(named("\\u001b[2J\\n\\u009b\\u202e\u00e9", "?"),
                       {"\"\\x1b[2J\\x0a\\xc2\\x9b\\xe2\\x80\\xae\u00e9\""});
  const std::string shown(cs::detail::shown_name_bytes, 'n');
  Safetensors::refuses(named(shown + shown, "?"), {'"' + shown + "...\""});
}

}  // namespace
}  // namespace io_test
