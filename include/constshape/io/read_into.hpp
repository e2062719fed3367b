#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <constshape/diagnostics/printable.hpp>
#include <constshape/io/byte_source.hpp>
#include <constshape/io/limits.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/status.hpp>

// What every reader promises: a failure says where the bytes came from, and leaves the destination as it was.
namespace constshape::detail {

template <class Result>
using FileParser = Status (&)(ByteSource&, Result&);

inline Status failure_in(std::string_view origin, const Status& cause) {
  return failure({printable(origin, shown_path_bytes), ": ", cause.message()});
}

template <class Result>
Status parse_into(Result& destination, ByteSource& source, std::string_view origin, FileParser<Result> parse) {
  Result result;
  if (const Status status = parse(source, result); !status) return failure_in(origin, status);
  destination = std::move(result);
  return {};
}

template <class Result>
Status read_into(Result& destination, const std::string& path, FileParser<Result> parse) {
  if (path.empty()) return Status::error("the path is empty");
  ByteSource source;
  if (const Status status = source.open(path); !status) return failure_in(path, status);
  return parse_into(destination, source, path, parse);
}

template <class Result>
Status read_into(Result& destination, std::span<const std::byte> memory, FileParser<Result> parse) {
  ByteSource source(memory);
  return parse_into(destination, source, "file in memory", parse);
}

}  // namespace constshape::detail
