#include <constshape/report.hpp>

#include "core/network.hpp"

namespace constshape::tool {

std::string TracedNetwork::text_report(const Fault& fault) const {
  return fault ? "error: " + shown(fault.message.view()) + "\n" : detail::summary_text(view());
}

std::string TracedNetwork::json_report(const Fault& fault) const {
  if (!fault) return detail::summary_json(view());
  const auto object = detail::json_object({{"format", "constshape fault"},
                                           {"version", 1},
                                           {"layer", detail::or_null(fault.layer.view())},
                                           {"source", detail::or_null(detail::place_text(fault.where))},
                                           {"message", fault.message.view()}},
                                          /*indent=*/"  ");
  return object.source + "\n";
}

std::string TracedNetwork::html_report(const Fault& fault, const std::string& title) const {
  if (!fault) return detail::html_report(view(), title);
  using detail::tag;
  const auto head = tag("meta", {{"charset", "utf-8"}}) + tag("title", {}, title);
  const auto body = tag("h1", {}, title + " has a shape fault") + tag("p", {}, fault.message.view());
  return "<!DOCTYPE html>\n" + tag("html", {{"lang", "en"}}, tag("head", {}, head) + tag("body", {}, body)).source() +
         "\n";
}

}  // namespace constshape::tool
