#include "bindings/c/convert.hpp"

#include <span>
#include <string_view>

namespace seam::c {
namespace {

static_assert(SEAM_COMPLEX128 == static_cast<int>(Type::complex128));
static_assert(SEAM_REPLACE == static_cast<int>(Op::replace));
static_assert(SEAM_SEPARATE == static_cast<int>(Layout::separate));
static_assert(SEAM_ERROR_FILE == static_cast<int>(ErrorCode::file));
static_assert(SEAM_UNKNOWN_LENGTH == unknown_length);

void copy_text(std::string_view text, std::span<char> to) {
  to[text.copy(to.data(), to.size() - 1)] = '\0';
}

}  // namespace

Field to_field(const seam_field& field) {
  Field result;
  result.type = to_type(field.type);
  result.layout = to_enum(field.layout, Layout::separate, "seam_layout");
  result.width = field.width;
  result.stride = field.stride;
  result.length = field.length;
  if (result.layout == Layout::separate) {
    result.pointer_list = field.data;
  } else {
    // C has one field type for inputs and outputs. Only outputs are written.
    result.data[0] = const_cast<void*>(field.data);
  }
  return result;
}

std::function<void(Stream)> to_overlap(seam_overlap overlap, void* context) {
  if (overlap == nullptr) return {};
  return [overlap, context](Stream stream) { overlap(stream.native(), context); };
}

seam_description to_c(const Description& description) {
  seam_description result{};
  copy_text(to_string(description.backend), result.backend);
  copy_text(to_string(description.route), result.route);
  copy_text(to_string(description.send), result.send);
  copy_text(to_string(description.receive), result.receive);
  copy_text(to_string(description.same_node), result.same_node);
  copy_text(to_string(description.reduction), result.reduction);
  copy_text(to_string(description), result.line);
  result.stream_ordered = description.stream_ordered;
  result.tuned = description.tuned;
  result.cached = description.cached;
  result.stages = description.stages;
  result.messages = description.messages;
  return result;
}

seam_counters to_c(const Counters& counters) {
  return {counters.calls, counters.messages, counters.bytes, counters.seconds_waiting, {}};
}

}  // namespace seam::c

seam_field seam_scalar(const void* data, seam_type type, size_t length) {
  return seam_interleaved(data, type, length, 1);
}

seam_field seam_interleaved(const void* data, seam_type type, size_t length, int width) {
  return {data, length, static_cast<size_t>(width), type, SEAM_INTERLEAVED, width};
}

seam_field seam_strided(const void* data, seam_type type, size_t length, int width, size_t stride) {
  return {data, length, stride, type, SEAM_STRIDED, width};
}

seam_field seam_separate(void* const* arrays, seam_type type, size_t length, int width) {
  return {arrays, length, 1, type, SEAM_SEPARATE, width};
}
