#include <thread>

#include "core/base/clock.hpp"
#include "core/base/csv.hpp"
#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/base/machine.hpp"
#include "core/base/secrets.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

TEST_CASE("sizes, times and lists take units") {
  CHECK(parse_size("4k") == 4096);
  CHECK(parse_size("4 KiB") == 4096);
  CHECK(parse_size("1MB") == 1'000'000);
  CHECK(parse_size("1.5M") == 1'572'864);
  CHECK(parse_sizes("64,1KiB..5KiB") == std::vector<Bytes>{64, 1024, 2048, 4096});
  CHECK(near(parse_time("50ms"), 0.05));
  for (const char* text : {"2us", "2 \u00b5s", "2 \u03bcs", "2 usec", "2 Microseconds"})
    CHECK(near(parse_time(text), 2e-6));
  CHECK(parse_size("3 GByte") == 3'000'000'000);
  CHECK(near(parse_percent("5%"), 0.05));
  for (const char* text : {"", "k", "-1", "1.5", "4 kg", "1e30", "nan"})
    CHECK(error_of([&] { parse_size(text); }) != "no error");
  CHECK(error_of([] { parse_sizes("0..8"); }) != "no error");
}

TEST_CASE("a launch line keeps what places and tunes, and hides any other value") {
  const auto shown = [](std::string_view line) { return shown_launch_line(shell_words(line)); };
  for (const char* line :
       {"mpirun -np 64 --map-by ppr:2:node --host a,b --mca coll_tuned_alltoallv_algorithm 2",
        "srun --nodes=2 -n 8 env UCX_TLS=rc,sm /opt/bin/wrap", "mpirun -x LD_LIBRARY_PATH"})
    CHECK(shell_line(shown(line)) == line);
  for (const char* line :
       {"mpirun -x HF_TOKEN=hunter2", "mpiexec -genv HF_TOKEN hunter2", "srun --export=ALL,HF_TOKEN=hunter2",
        "srun --export=UCX_TLS=rc,HF_TOKEN=hunter2", "mpirun -x FI_OPX_AUTH_KEY=hunter2",
        "mpirun --mca opal_password hunter2", "wrap --token hunter2", "wrap -thunter2", "wrap hunter2=="}) {
    CHECK_FALSE(contains(shell_line(shown(line)), "hunter2"));
    CHECK(shown_launch_line(shown(line)) == shown(line));
  }
  CHECK(shown_value("FI_OPX_AUTH_KEY", "one") != shown_value("FI_OPX_AUTH_KEY", "another"));
}

TEST_CASE("an Arm processor has a name") {
  const ScratchFolder folder;
  write_file(folder / "known", "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n");
  CHECK(cpu_model(folder / "known") == "Arm Neoverse V2");
  write_file(folder / "new", "processor\t: 0\nCPU implementer\t: 0x4e\nCPU part\t: 0x010\n");
  CHECK(cpu_model(folder / "new") == "Arm, implementer 0x4e, part 0x010");
}

TEST_CASE("counts are exact past what a double holds") {
  CHECK(parse_count("9007199254740993.0") == 9'007'199'254'740'993);
  CHECK(parse_count("1.024000000000000000e+03") == 1024);
  CHECK(parse_count("0.0") == 0);
  CHECK(contains(error_of([] { parse_count("9007199254740993.5"); }), "not a whole number"));
  CHECK(contains(error_of([] { parse_count("18446744073709551616"); }), "too large"));
}

TEST_CASE("a spreadsheet's numbers are read unless the locale decides them") {
  CHECK(field_count("1,048,576", ';') == 1'048'576);
  CHECK(field_count("1.048.576,0", ';') == 1'048'576);
  CHECK(field_count("1024,0", ';') == 1024);
  CHECK(field_count("1,024", ',') == 1024);
  CHECK(field_count("1 024", ';') == 1024);
  CHECK(contains(error_of([] { field_count("1.000", ';'); }), "ambiguous"));
  CHECK(contains(error_of([] { field_count("1,000", '\t'); }), "ambiguous"));
}

TEST_CASE("figures are shown to three digits") {
  CHECK(format_time(0.0757) == "75.7 ms");
  CHECK(format_time(999.9e-6) == "1.00 ms");
  CHECK(format_bytes(1536 * 1024) == "1.50 MiB");
  CHECK(format_ratio(0.0021) == "0.00210");
  CHECK(format_ratio(0.9999) == "1.00");
  CHECK(format_ratio(112.2) == "112");
  CHECK(format_ratio(1120) == "1,120");
  CHECK(count_of(1024, "rank") == "1,024 ranks");
}

TEST_CASE("users' text stays text") {
  const ScratchFolder folder;
  write_file(folder / "t.csv",
             [](Output& output) { CsvWriter(output).row("=1+1", " @x", "a,\"b\"", "plain", 7U, -0.5, -8); });
  CHECK(read_file(folder / "t.csv") == "'=1+1,' @x,\"a,\"\"b\"\"\",plain,7,-0.5,-8\n");
  CHECK(shell_line(std::vector<std::string>{"a", "it's $HOME", ""}) == R"(a 'it'\''s $HOME' '')");
  CHECK(printable("a\x1b[31m") == "a?[31m");
}

TEST_CASE("a file is written whole or not at all") {
  const ScratchFolder folder;
  write_file(folder / "t", "old");
  CHECK(error_of([&] {
          write_file(folder / "t", [](Output& output) {
            output.write("new");
            parse_count("x");
          });
        }) != "no error");
  CHECK(read_file(folder / "t") == "old");
  CHECK(list_folder(folder / "").size() == 1);
  CHECK(contains(error_of([] { write_file("/dev/full", "x"); }), "No space left"));
}

TEST_CASE("clock offsets spread down the tree within their stated error") {
  // A thread per host, each with its own offset, and a one-slot mailbox per pair.
  constexpr int hosts = 5;
  struct Box {
    std::atomic<bool> full;
    ClockMessage message;
  };
  std::array<std::array<Box, hosts>, hosts> boxes{};
  struct Link {
    int own;
    decltype(boxes)& all;
    [[nodiscard]] std::int64_t now() const { return monotonic_ns() + own * 1'000'000'000'000; }
    void send(int to, ClockMessage message) {
      all[own][to].message = message;
      all[own][to].full = true;
    }
    ClockMessage receive(int from) {
      while (!all[from][own].full.exchange(false)) std::this_thread::yield();
      return all[from][own].message;
    }
  };
  CHECK(clock_leaders(std::vector<std::uint64_t>{7, 7, 3, 7, 9, 3}) == std::vector{0, 2, 4});
  std::array<ClockOffset, hosts> offsets{};
  {
    std::vector<std::jthread> threads;
    for (int host = 0; host < hosts; ++host) {
      threads.emplace_back([&, host] {
        Link link{host, boxes};
        offsets[host] = estimate_offset(std::vector{0, 1, 2, 3, 4}, host, link);
      });
    }
  }
  for (int host = 0; host < hosts; ++host) {
    CHECK(std::abs(offsets[host].offset_ns + host * 1'000'000'000'000) <= offsets[host].error_ns);
    CHECK(offsets[host].error_ns < 1'000'000'000);
  }
}

TEST_CASE("a JSON number is read as an integer only if it is that integer") {
  CHECK(parse_json("18446744073709551615").get<std::uint64_t>() == UINT64_MAX);
  CHECK(parse_json("-9223372036854775808").get<std::int64_t>() == INT64_MIN);
  CHECK(parse_json("[4294967295, 2.0, 1e3]").get<std::vector<Rank>>() ==
        std::vector<Rank>{UINT32_MAX, 2, 1000});
  CHECK(parse_json("7").get<HostId>() == HostId{7});
  for (const char* text : {"4294967296", "4294967296.0", "-1", "-1.0", "2.5", "1.605e20", "true", "\"2\""}) {
    INFO(text);
    CHECK(contains(error_of([&] { parse_json(text).get<Rank>(); }), "a whole number from 0 to 4294967295"));
    CHECK(contains(error_of([&] { parse_json(text).get<HostId>(); }), "a whole number from 0 to 4294967295"));
  }
  CHECK(error_of([] { parse_json("9223372036854775808").get<std::int64_t>(); }) ==
        "it has 9223372036854775808 in the place of a whole number from -9223372036854775808 to "
        "9223372036854775807");
}
