#include "cli/review.hpp"

#include <constshape/report.hpp>

#include "core/refusal.hpp"

namespace constshape::tool {

std::string text_review(const Translation& translation) {
  if (!translation.fault) return detail::summary_text(translation.graph->view());
  return "error: " + shown(std::string(translation.fault.message.view())) + "\n";
}

std::string json_review(const Translation& translation) {
  const Fault& fault = translation.fault;
  if (!fault) return detail::summary_json(translation.graph->view());
  return detail::json_object({{"format", "constshape fault"},
                              {"version", 1},
                              {"layer", detail::or_null(fault.layer.view())},
                              {"source", detail::or_null(detail::place_text(fault.where))},
                              {"message", fault.message.view()}},
                             /*indent=*/"  ")
             .source +
         "\n";
}

std::string html_review(const Translation& translation, const std::string& title) {
  if (!translation.fault) return detail::html_report(translation.graph->view(), title);
  using detail::tag;
  const detail::Markup head = tag("meta", {{"charset", "utf-8"}}) + tag("title", {}, title);
  const detail::Markup body =
      tag("h1", {}, title + " has a shape fault") + tag("p", {}, translation.fault.message.view());
  return "<!DOCTYPE html>\n" + tag("html", {{"lang", "en"}}, tag("head", {}, head) + tag("body", {}, body)).source() +
         "\n";
}

}  // namespace constshape::tool
