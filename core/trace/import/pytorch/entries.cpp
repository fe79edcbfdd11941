// The layouts are those of ParamCommsUtils.hpp, execution_trace_observer.cpp and profiler/util.cpp in
// PyTorch.

#include "core/trace/import/pytorch/entries.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "core/base/json.hpp"
#include "core/base/named.hpp"
#include "core/base/units.hpp"
#include "core/trace/import/formats.hpp"

namespace a2av::pytorch {
namespace {

using Numbers = std::vector<std::uint64_t>;
using enum Event::Kind;

constexpr std::string_view label_start = "a2av [";

/// Both C++'s names and PyTorch's own.
constexpr auto element_sizes = std::to_array<Named<Bytes>>({{"bool", 1},
                                                            {"byte", 1},
                                                            {"char", 1},
                                                            {"signed char", 1},
                                                            {"unsigned char", 1},
                                                            {"float8", 1},
                                                            {"half", 2},
                                                            {"bfloat16", 2},
                                                            {"short", 2},
                                                            {"short int", 2},
                                                            {"uint16", 2},
                                                            {"short unsigned int", 2},
                                                            {"float", 4},
                                                            {"int", 4},
                                                            {"uint32", 4},
                                                            {"unsigned int", 4},
                                                            {"complexhalf", 4},
                                                            {"double", 8},
                                                            {"long", 8},
                                                            {"long int", 8},
                                                            {"long long", 8},
                                                            {"uint64", 8},
                                                            {"long unsigned int", 8},
                                                            {"complexfloat", 8},
                                                            {"complex<float>", 8},
                                                            {"complexdouble", 16},
                                                            {"complex<double>", 16}});

const Json& nothing() {
  static const Json null;
  return null;
}
const Json& at(const Json& list, std::size_t index) {
  return list.is_array() && index < list.size() ? list[index] : nothing();
}
const Json& in(const Json& object, const char* key) { return object.contains(key) ? object[key] : nothing(); }

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
}

std::optional<std::uint64_t> count_in(const Json& value) {
  return value.is_number_unsigned() ? std::optional(value.get<std::uint64_t>()) : std::nullopt;
}

std::optional<Rank> rank_in(const Json& value) {
  return value.is_number_unsigned() ? std::optional(checked_rank(value.get<std::uint64_t>())) : std::nullopt;
}

/// Of a list, or of a text such as "[1, 2]". Nothing for one that is missing, or cut short with "...".
std::optional<Numbers> numbers_in(const Json& value) {
  Numbers numbers;
  if (value.is_array()) {
    for (const Json& item : value) {
      if (!item.is_number_unsigned()) return std::nullopt;
      numbers.push_back(item.get<std::uint64_t>());
    }
    return numbers;
  }
  const std::string text = text_of(value);
  if (!text.starts_with('[') || text.find("...") != std::string::npos) return std::nullopt;
  for (const std::string_view word : words(text, "[], ")) numbers.push_back(parse_count(word));
  return numbers;
}

Group ranks_in(const Json& value) {
  Group ranks;
  for (const std::uint64_t number : numbers_in(value).value_or(Numbers()))
    ranks.push_back(checked_rank(number));
  return ranks;
}

void set_datatype(RankCall& call, const Json& value) {
  std::string name = lowercase(text_of(value));
  if (const std::size_t open = name.find("tensor("); open != std::string::npos)
    name = name.substr(open + 7, name.find(')', open) - open - 7);
  if (name.starts_with("c10::")) name.erase(0, 5);
  if (name.empty() || name == "tensorlist") return;
  const auto* known = std::ranges::find(element_sizes, name.substr(0, name.find('_')), &Named<Bytes>::name);
  call.element_bytes = known == element_sizes.end() ? 0 : known->value;
  call.datatype = name;
}

/// A list of tensors has one for each peer.
Parts parts_of_list(Numbers elements) {
  std::uint64_t sum = 0;
  for (const std::uint64_t count : elements) sum = add_bytes(sum, count);
  return {sum, std::move(elements)};
}

/// A tensor of an execution trace is its id, storage, offset, elements, element's size and device.
std::optional<Parts> node_parts(const Json& tensor, const Json& shape, const Json& splits, RankCall& call) {
  const bool is_list = at(tensor, 0).is_array();
  Numbers elements;
  for (std::size_t i = 0; i < (is_list ? tensor.size() : 1); ++i) {
    const Json& each = is_list ? tensor[i] : tensor;
    if (!count_in(at(each, 3)) || !count_in(at(each, 4))) return std::nullopt;
    elements.push_back(each[3].get<std::uint64_t>());
    call.element_bytes = each[4].get<Bytes>();
  }
  auto numbers = numbers_in(splits);
  if (elements.size() > 1 || (is_list && !numbers)) return parts_of_list(std::move(elements));
  if (!numbers) return std::nullopt;
  return Parts{elements[0], std::move(*numbers), is_list ? std::nullopt : count_in(at(shape, 0))};
}

std::optional<std::uint64_t> elements_of(const Json& dimensions) {
  const auto extents = numbers_in(dimensions);
  if (!extents || extents->empty()) return std::nullopt;
  std::uint64_t product = 1;
  for (const std::uint64_t extent : *extents) product = multiply_bytes(product, extent);
  return product;
}

/// A profiler's event has the dimensions of its tensors.
std::optional<Parts> event_parts(const Json& dimensions, const Json& splits) {
  if (at(dimensions, 0).is_array()) {
    Numbers elements;
    for (const Json& each : dimensions) {
      const auto count = elements_of(each);
      if (!count) return std::nullopt;
      elements.push_back(*count);
    }
    return parts_of_list(std::move(elements));
  }
  const auto elements = elements_of(dimensions);
  auto numbers = numbers_in(splits);
  if (!elements || !numbers) return std::nullopt;
  return Parts{*elements, std::move(*numbers), count_in(at(dimensions, 0))};
}

void set_sizes(RankCall& call, std::optional<Parts> send, std::optional<Parts> receive) {
  if (send && receive) call.sizes = Sizes{std::move(*send), std::move(*receive)};
}

/// What the backend says of a collective. The two kinds of trace have other names for the same things.
struct CommsKeys {
  const char* name;
  const char* in_elements;
  const char* out_elements;
  const char* in_splits;
  const char* out_splits;
  const char* group_name;
  const char* group_size;
  const char* start;
  const char* stride;
};
constexpr CommsKeys node_keys{"collective_name", "in_msg_nelems",     "out_msg_nelems",
                              "in_split_size",   "out_split_size",    "pg_name",
                              "pg_size",         "global_rank_start", "global_rank_stride"};
constexpr CommsKeys event_keys{"Collective name", "In msg nelems",     "Out msg nelems",
                               "In split size",   "Out split size",    "Process Group Name",
                               "Group size",      "Global rank start", "Global rank stride"};

bool names_all_to_all(const Json& value) {
  return value.is_string() &&
         (text_of(value).starts_with("all_to_all") || text_of(value).starts_with("alltoall"));
}

void read_comms(const Json& fields, const CommsKeys& keys, RankCall& call) {
  const auto parts = [&](const char* elements_key, const char* splits_key) -> std::optional<Parts> {
    const auto elements = count_in(in(fields, elements_key));
    auto splits = numbers_in(in(fields, splits_key));
    call.cut = call.cut || text_of(in(fields, splits_key)).find("...") != std::string::npos;
    return elements && splits ? std::optional(Parts{*elements, std::move(*splits)}) : std::nullopt;
  };
  set_sizes(call, parts(keys.in_elements, keys.in_splits), parts(keys.out_elements, keys.out_splits));
  set_datatype(call, in(fields, "dtype"));
  call.group = {ranks_in(in(fields, "Process Group Ranks")),
                text_of(in(fields, keys.group_name)),
                rank_in(in(fields, "Rank")),
                rank_in(in(fields, keys.group_size)),
                rank_in(in(fields, keys.start)),
                rank_in(in(fields, keys.stride))};
}

/// Its inputs are tensors, sequence, group, position, name and the two lists of splits. Later releases add
/// the group's start, stride and size.
bool read_comms_inputs(const Json& inputs, const Json& outputs, RankCall& call) {
  if (!names_all_to_all(at(inputs, 4))) return false;
  auto send = node_parts(inputs[0], nothing(), at(inputs, 5), call);
  set_sizes(call, std::move(send), node_parts(at(outputs, 0), nothing(), at(inputs, 6), call));
  GroupHints& group = call.group;
  group.position = rank_in(inputs[3]);
  if (group.name.empty()) group.name = text_of(inputs[2].is_array() ? at(inputs[2], 0) : inputs[2]);
  if (!group.size)
    group = {{},
             group.name,
             group.position,
             rank_in(at(inputs, 9)),
             rank_in(at(inputs, 7)),
             rank_in(at(inputs, 8))};
  return true;
}

std::vector<ProcessGroup> groups_in(const Json& list) {
  std::vector<ProcessGroup> groups;
  for (std::size_t i = 0; list.is_array() && i < list.size(); ++i) {
    const Json& each = list[i];
    ProcessGroup group{text_of(in(each, each.contains("pg_name") ? "pg_name" : "pg_id")),
                       ranks_in(in(each, "ranks"))};
    group.size = group.ranks.empty()
                     ? rank_in(in(each, each.contains("pg_size") ? "pg_size" : "group_size")).value_or(0)
                     : checked_rank_count(group.ranks.size());
    // Lists are cut or left out in some releases, and only an empty one means all ranks.
    if (group.size > 0 && numbers_in(in(each, "ranks"))) groups.push_back(std::move(group));
  }
  return groups;
}

bool is_call(std::string_view name) { return name == "c10d::alltoall_base_" || name == "c10d::alltoall_"; }

bool read_label(const std::string& name, Event& entry) {
  if (!name.starts_with(label_start)) return false;
  entry.call.group.ranks = ranks_in(name.substr(label_start.size() - 1));
  entry.kind = scope;
  return true;
}

double number_in(const Json& value) {
  return value.is_number() ? value.get<double>() : as_number(text_of(value)).value_or(0);
}

}  // namespace

bool may_matter(std::string_view text) {
  constexpr auto marks =
      std::to_array<std::string_view>({"alltoall", "all_to_all", "process_group:init", label_start});
  return std::ranges::any_of(marks, [&](std::string_view mark) {
    return memmem(text.data(), text.size(), mark.data(), mark.size()) != nullptr;
  });
}

Event parse_node(std::string_view text, std::size_t index) {
  const Json node = parse_json(text);
  Json attributes = Json::object();
  for (const Json& each : in(node, "attrs")) attributes[text_of(in(each, "name"))] = in(each, "value");
  // Schema 1.0.1 has as members what later ones nest.
  const bool nested = in(node, "inputs").is_object();
  const Json& inputs = nested ? in(node["inputs"], "values") : in(node, "inputs");
  const Json& shapes = nested ? in(node["inputs"], "shapes") : in(node, "input_shapes");
  const Json& types = nested ? in(node["inputs"], "types") : in(node, "input_types");
  const Json& outputs = nested ? in(in(node, "outputs"), "values") : in(node, "outputs");

  const std::string name = text_of(in(node, "name"));
  Event entry{other, text_of(in(nested ? attributes : node, "tid")), number_in(in(node, "id")),
              static_cast<double>(index)};
  RankCall& own = entry.call;
  if (read_label(name, entry)) return entry;
  if (is_call(name)) {
    entry.kind = call;
    set_datatype(own, at(types, 1));
    auto send = node_parts(at(inputs, 1), at(shapes, 1), at(inputs, 4), own);
    set_sizes(own, std::move(send), node_parts(at(inputs, 0), at(shapes, 0), at(inputs, 3), own));
  } else if (name == "record_param_comms") {
    set_datatype(own, at(types, 0));
    const bool has_attributes = names_all_to_all(in(attributes, node_keys.name));
    if (has_attributes) read_comms(attributes, node_keys, own);
    if (read_comms_inputs(inputs, outputs, own) || has_attributes) entry.kind = comms;
  } else if (name.ends_with("functional::all_to_all_single")) {
    entry.kind = scope;
    own.group.name = text_of(at(inputs, 3));
  } else if (name == "## process_group:init ##") {
    entry.kind = groups;
    // The observer cuts a long text short, and then the groups stay unknown.
    if (const std::string list = text_of(at(inputs, 0)); list.ends_with(']'))
      entry.groups = groups_in(parse_json(list));
  }
  return entry;
}

Event parse_event(std::string_view text) {
  constexpr double max_duration_us = 1e14;
  const Json event = parse_json(text);
  const Json& args = in(event, "args");
  const std::string name = text_of(in(event, "name"));
  const std::string category = lowercase(text_of(in(event, "cat")));
  const double begin = number_in(in(event, "ts"));
  const double duration = number_in(in(event, "dur"));
  if (!(duration >= 0 && duration < max_duration_us)) fail("{} has no usable duration", excerpt(name));
  Event entry{other,
              text_of(in(event, "tid")),
              begin,
              begin + duration,
              count_in(in(args, "Record function id")),
              count_in(in(args, "External id"))};
  RankCall& own = entry.call;
  if (category == "gpu_user_annotation" || read_label(name, entry)) return entry;
  const Json& dimensions = in(args, "Input Dims");
  const Json& values = in(args, "Concrete Inputs");
  if (is_call(name)) {
    entry.kind = call;
    set_datatype(own, at(in(args, "Input type"), 1));
    set_sizes(own, event_parts(at(dimensions, 1), at(values, 4)),
              event_parts(at(dimensions, 0), at(values, 3)));
    own.cut = !own.sizes && values.is_array();
    const auto send = event_parts(at(dimensions, 1), Json::array());
    const auto receive = event_parts(at(dimensions, 0), Json::array());
    const Json blank = "";
    if (at(values, 3) == blank && at(values, 4) == blank && send && receive)
      own.sizes_if_even = {*send, *receive};
  } else if (name == "nccl:all_to_all" && !args.contains(event_keys.name)) {
    entry.kind = annotation;
  } else if (name == "gloo:all_to_all") {
    entry.kind = work;
    set_datatype(own, at(in(args, "Input type"), 0));
  } else if (names_all_to_all(in(args, event_keys.name))) {
    entry.kind = category == "kernel" ? kernel : name == "record_param_comms" ? comms : other;
    if (entry.kind == comms) read_comms(args, event_keys, own);
  }
  if (entry.kind == work || entry.kind == kernel) own.duration_ns = std::llround(duration * 1e3);
  return entry;
}

void parse_distributed_info(std::string_view text, RankFile& file) {
  const Json info = parse_json(text);
  file.rank = rank_in(in(info, "rank"));
  file.ranks = rank_in(in(info, "world_size")).value_or(0);
  file.groups = groups_in(in(info, "pg_config"));
}

}  // namespace a2av::pytorch
