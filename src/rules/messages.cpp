#include "rules/messages.h"

#include <algorithm>

namespace sizediff {
namespace {

bool holds_any(std::string_view text, const std::vector<std::string>& parts) {
  return std::any_of(parts.begin(), parts.end(), [&](const std::string& part) {
    return text.find(part) != std::string_view::npos;
  });
}

}  // namespace

Message kind_of_message(std::string_view text, std::span<const Runtime> runtimes) {
  Message message = Message::Other;
  for (const Runtime& runtime : runtimes) {
    if (holds_any(text, runtime.unhandled_dtype_messages)) return Message::UnhandledDtype;
    if (holds_any(text, runtime.unselected_dtype_messages)) return Message::UnselectedDtype;
    if (holds_any(text, runtime.error_messages)) message = Message::Error;
  }
  return message;
}

}  // namespace sizediff
