#include "analysis/score/manifest.hpp"

#include <set>

#include "core/base/json.hpp"
#include "core/base/secrets.hpp"
#include "core/base/units.hpp"
#include "generators/families/families.hpp"

namespace a2av::suite {
namespace {

constexpr int suite_format_version = 1;

Json member_json(const Member& member) {
  Json json{{"name", member.name}, {"weight", member.weight}};
  if (const auto& synthetic = member.synthetic) {
    json.update({{"family", synthetic->family},
                 {"message_bytes", synthetic->message_bytes},
                 {"rank_bytes", synthetic->rank_bytes}});
    if (!synthetic->imbalances.empty()) json["imbalances"] = synthetic->imbalances;
  } else {
    json.update({{"trace", member.trace},
                 {"identity", format_identity(member.identity)},
                 {"keep", name_in(keep_names, member.keep)}});
  }
  return json;
}

Json manifest_json(const Manifest& manifest) {
  const Requirements& requirements = manifest.requirements;
  Json json{{"format_version", suite_format_version},
            {"name", manifest.name},
            {"version", manifest.version},
            {"ranks", requirements.ranks},
            {"ranks_per_node", requirements.ranks_per_node ? Json(*requirements.ranks_per_node) : Json()},
            {"launches", requirements.launches ? Json(*requirements.launches) : Json()}};
  for (const Member& member : manifest.members) json["members"].push_back(member_json(member));
  return json;
}

std::uint64_t count_in(const Json& value, std::string_view what, std::uint64_t most) {
  if (!value.is_number_unsigned() || value == 0 || value > most)
    fail("{} must be a whole number from 1 to {}", what, format_count(most));
  return value;
}

Member member_in(const Json& json) {
  Member member{json.at("name"), json.value("weight", 1.0)};
  if (json.contains("family")) {
    member.synthetic = {std::string(row_named(families(), json.at("family").get<std::string>()).name),
                        count_in(json.at("message_bytes"), "message_bytes", max_total_bytes),
                        count_in(json.at("rank_bytes"), "rank_bytes", max_total_bytes),
                        json.value("imbalances", std::vector<double>())};
  } else {
    json.at("trace").get_to(member.trace);
    member.identity = parse_identity(json.at("identity").get<std::string>());
    member.keep = row_named(keep_names, json.value("keep", "total")).value;
  }
  return member;
}

Manifest manifest_in(const Json& json) {
  if (const std::int64_t version = json.at("format_version"); version > suite_format_version)
    fail("it has format version {}, newer than the {} that this a2av reads; use a newer a2av", version,
         suite_format_version);
  Manifest manifest{json.at("name"), count_in(json.at("version"), "version", UINT32_MAX)};
  for (const Json& member : json.at("members")) manifest.members.push_back(member_in(member));
  for (const Json& ranks : json.value("ranks", Json::array()))
    manifest.requirements.ranks.push_back(static_cast<Rank>(count_in(ranks, "ranks", max_ranks)));
  if (const Json value = json.value("ranks_per_node", Json()); !value.is_null())
    manifest.requirements.ranks_per_node = static_cast<Rank>(count_in(value, "ranks_per_node", max_ranks));
  if (const Json value = json.value("launches", Json()); !value.is_null())
    manifest.requirements.launches = count_in(value, "launches", max_launches);
  check_manifest(manifest);
  return manifest;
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
  if (requirements.launches > max_launches) fail("a member has at most {}", count_of(max_launches, "launch"));
}

std::string encode_manifest(const Manifest& manifest) { return json_text(manifest_json(manifest)); }

std::string encode_record(const Record& record) {
  Json json = manifest_json(record.manifest);
  json["launcher"] = record.launcher;
  json["traffic"] = Json::object();
  for (const auto& [entry, identity] : record.traffic) json["traffic"][entry] = format_identity(identity);
  return json_text(json);
}

Record decode_record(std::string_view text, const std::string& name) try {
  const Json json = parse_json(text);
  Record record{manifest_in(json), shell_line(shown_launch_line(shell_words(json.value("launcher", ""))))};
  for (const auto& [entry, identity] : json.value("traffic", std::map<std::string, std::string>()))
    record.traffic[entry] = parse_identity(identity);
  return record;
} catch (const Json::exception& error) {
  fail("cannot load {}: {}", name, error.what());
} catch (const Error& error) {
  fail("cannot load {}: {}", name, error.what());
}

}  // namespace a2av::suite
