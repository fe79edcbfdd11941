#include "analysis/score/manifest.hpp"

#include <set>

#include "core/base/json_record.hpp"
#include "core/base/secrets.hpp"
#include "core/base/units.hpp"
#include "generators/families/families.hpp"

namespace a2av::suite {
namespace {

constexpr int suite_format_version = 1;

void check_count(std::optional<std::uint64_t> value, std::string_view what, std::uint64_t most) {
  if (value && (*value == 0 || *value > most))
    fail("{} must be a whole number from 1 to {}", what, format_count(most));
}

void file_fields(JsonRecord& record, MemberFile& file) {
  record.field("trace", file.name);
  record.identity("identity", file.identity);
}

void member_fields(JsonRecord& record, Member& member) {
  using enum JsonRecord::Presence;
  record.field("name", member.name);
  record.field("weight", member.weight, later);
  if (record.has("family")) member.synthetic.emplace();
  if (auto& synthetic = member.synthetic) {
    record.text("family", synthetic->family, std::identity(),
                [](std::string_view name) { return row_named(families(), name).name; });
    record.field("message_bytes", synthetic->message_bytes);
    record.field("rank_bytes", synthetic->rank_bytes);
    record.field("imbalances", synthetic->imbalances, if_set);
    record.field("skew", synthetic->skew, if_set);
    if (!(synthetic->skew.value_or(1) >= 0 && synthetic->skew.value_or(1) <= 10))
      fail("skew can be from 0 to 10");
    check_count(synthetic->message_bytes, "message_bytes", max_total_bytes);
    check_count(synthetic->rank_bytes, "rank_bytes", max_total_bytes);
    return;
  }
  if (record.has("sizes") || member.files.size() > 1) {
    record.list("sizes", member.files, file_fields);
    if (member.files.empty()) fail("{} has no sizes", excerpt(member.name));
  } else {
    member.files.resize(1);
    file_fields(record, member.files[0]);
  }
  record.text(
      "keep", member.keep, [](Keep keep) { return name_in(keep_names, keep); }, one_of(keep_names), later);
}

void manifest_fields(JsonRecord& record, Manifest& manifest) {
  using enum JsonRecord::Presence;
  format_version_field(record, suite_format_version);
  record.field("name", manifest.name);
  record.field("version", manifest.version);
  record.field("ranks", manifest.requirements.ranks, later);
  record.field("ranks_per_node", manifest.requirements.ranks_per_node, later);
  record.field("launches", manifest.requirements.launches, later);
  record.field("least_between_ranks", manifest.least_between_ranks, if_set);
  record.list("members", manifest.members, member_fields);
}

void record_fields(JsonRecord& json, Record& record) {
  manifest_fields(json, record.manifest);
  json.field("launcher", record.launcher, JsonRecord::Presence::later);
  json.field("uncounted", record.uncounted, JsonRecord::Presence::if_set);
  std::map<std::string, std::string> traffic;
  for (const auto& [entry, identity] : record.traffic) traffic[entry] = format_identity(identity);
  json.field("traffic", traffic, JsonRecord::Presence::later);
  for (const auto& [entry, identity] : json.reading() ? traffic : decltype(traffic)())
    record.traffic[entry] = parse_identity(identity);
}

}  // namespace

const Member* Manifest::find(std::string_view member) const {
  const auto found = std::ranges::find(members, member, &Member::name);
  return found == members.end() ? nullptr : &*found;
}

std::string entry_name(std::string_view member, Rank ranks) { return fmt::format("{}/{}", member, ranks); }

std::string placement_of(const Member& member) {
  return member.synthetic && row_named(families(), member.synthetic->family).by_node ? "packed" : "launched";
}

void check_manifest(const Manifest& manifest) {
  if (manifest.members.empty() || manifest.members.size() > max_members)
    fail("a suite has from 1 to {}", count_of(max_members, "member"));
  std::set<std::string> names;
  for (const Member& member : manifest.members) {
    // It names a folder, on file systems that may ignore letter case.
    const std::string name = lowercase(member.name);
    if (name.empty() || name.size() > 64 || name.starts_with('.') || name.starts_with('-') ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-+") != std::string::npos)
      fail("{} cannot name a member: use up to 64 letters, digits and . _ - +, starting with neither . nor -",
           excerpt(member.name));
    if (name == "links" || name == "report.html" || name == record_file)
      fail("{} cannot name a member, since the results have a file of that name", member.name);
    if (!names.insert(name).second) fail("two members are called {}", member.name);
    if (!(member.weight > 0 && member.weight < 1e12))
      fail("the weight of {} must be above 0 and below 1e12", member.name);
  }
  const Requirements& requirements = manifest.requirements;
  if (std::set(requirements.ranks.begin(), requirements.ranks.end()).size() < requirements.ranks.size())
    fail("a rank count is there twice");
  if (requirements.ranks.size() > 100) fail("a suite has at most 100 rank counts");
  check_count(manifest.version, "version", UINT32_MAX);
  for (const Rank ranks : requirements.ranks) check_count(ranks, "ranks", max_ranks);
  check_count(requirements.ranks_per_node, "ranks_per_node", max_ranks);
  check_count(requirements.launches, "launches", max_launches);
}

std::string encode_manifest(const Manifest& manifest) {
  return json_text(JsonRecord::write(manifest, manifest_fields));
}

std::string encode_record(const Record& record) {
  return json_text(JsonRecord::write(record, record_fields));
}

Record decode_record(std::string_view text, const std::string& name) try {
  Record record;
  JsonRecord::read(parse_json(text), record, record_fields);
  check_manifest(record.manifest);
  record.launcher = shell_line(shown_launch_line(shell_words(record.launcher)));
  return record;
} catch (const Error& error) {
  fail("cannot load {}: {}", name, error.what());
}

}  // namespace a2av::suite
