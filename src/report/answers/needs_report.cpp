#include "report/answers/needs_report.h"

#include <fmt/format.h>

#include "base/prose.h"
#include "explain/needs/model_needs.h"
#include "report/json/json.h"
#include "report/models.h"

namespace sizediff {
namespace {

void write_operator(JsonWriter& json, const NeededOperator& op) {
  const auto members = [&] {
    json.key("operator").text(op.name);
    json.key("dtypes").texts(dtypes_asked(op));
    if (op.any_dtype) json.key("any_dtype").boolean(true);
    if (op.is_custom) json.key("custom").boolean(true);
    if (!op.delegate.empty()) json.key("delegate").text(op.delegate);
  };
  json.object(members, JsonWriter::Layout::OneLine);
}

}  // namespace

void write_needs(JsonWriter& json, const Needs& needs, const std::optional<Emitted>& emitted) {
  const bool has_file = !needs.sources.empty() && !needs.sources[0].is_linked;
  json.key("list").text_or_null(has_file ? std::optional(needs.sources[0].name) : std::nullopt);
  json.key("models").array(models_among(needs.sources),
                           [&](const ModelSummary& model) { write_model(json, model); });
  json.key("needs").array(needs.operators,
                          [&](const NeededOperator& op) { write_operator(json, op); });
  json.key("delegates")
      .array(
          needs.delegates, [&](const NeededDelegate& it) { json.text(it.name); },
          JsonWriter::Layout::OneLine);
  json.key("weight_dtypes").texts(needs.weight_dtypes);
  json.key("notes").texts(needs.notes, JsonWriter::Layout::Lines);
  if (!emitted) return json.key("emitted").null();
  json.key("emitted").object([&] {
    json.key("path").text(emitted->path);
    json.key("advice").text(emitted->advice);
    json.key("saving").number(emitted->saving);
  });
}

std::string needs_text(const Needs& needs, const Terminal& terminal) {
  std::string text;
  for (const std::string& line : model_lines(models_among(needs.sources))) {
    text += paragraph(line, terminal);
  }
  for (const std::string& note : needs.notes) text += paragraph(note, terminal);
  return text;
}

std::string emitted_text(const std::optional<Emitted>& emitted, const Terminal& terminal) {
  if (!emitted) return "";
  std::string title = "Wrote " + emitted->path;
  if (emitted->saving > 0) title += ", which frees about " + counted(emitted->saving, "byte");
  const std::string rest =
      emitted->left <= 0
          ? ""
          : paragraph(fmt::format("It leaves {} in kernels that have no narrower registration.",
                                  counted(emitted->left, "unneeded byte")),
                      terminal, Ink::Plain, 2);
  return paragraph(title, terminal, Ink::Strong) + rest +
         paragraph(emitted->advice, terminal, Ink::Plain, 2);
}

}  // namespace sizediff
