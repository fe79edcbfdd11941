#include "replay/links/link_check.hpp"

#include "analysis/hosts/rates.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/result_format/result_folder.hpp"
#include "replay/links/link_probes.hpp"
#include "replay/memory/memories.hpp"
#include "report/text/rates_text.hpp"

namespace a2av::replay {

int check_links(const OutputOptions& output) {
  on_root([&] { check_output_folder(output); });
  const Machine machine(1);
  const Cluster cluster = survey_cluster();
  Result result;
  result.link_rates =
      probe_hosts(cluster.host_of_process, Streams::equal, Memories(MemoryKind::host, machine).chosen());
  describe_platform(cluster, is_root() ? &result : nullptr);
  on_root([&] {
    result.mode = links_mode;
    result.ranks = process_count();
    result.oversubscribed = machine.oversubscribed();
    result.complete = true;
    open_output_folder(output, "links", result);
    save_result(result.folder, true, [&](const std::string& draft) { write_result(draft, result, {}); });
    write_file("-", fmt::format("{}Result: {}\n", link_check_text(result), printable(result.folder)));
  });
  // The root alone says so. A launcher ends the others at the first status that is not 0.
  return is_root() && !slow_hosts(result).empty() ? 3 : 0;
}

}  // namespace a2av::replay
