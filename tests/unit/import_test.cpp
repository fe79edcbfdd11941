#include "core/trace/import/import.hpp"

#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

const std::vector<Cell> expected{{0, 1, 1024}, {1, 0, 7}, {1, 2, 1'000'000}, {2, 2, 5}};

void check_all_read_alike(std::initializer_list<const char*> texts) {
  for (const char* text : texts) {
    INFO(text);
    Trace trace;
    CHECK(error_of([&] { trace = import_text(text, "t", {}); }) == "no error");
    CHECK(trace.ranks == 3);
    CHECK(trace.calls.size() == 1);
    CHECK(trace.patterns[0].cells == expected);
  }
}

}  // namespace

TEST_CASE("a table of messages reads alike however it was saved") {
  check_all_read_alike({
      "src,dst,bytes\n0,1,1024\n1,0,7\n1,2,1000000\n2,2,5\n",
      "Bytes;DST;Src;Call\r\n1024,0;1;0;4\r\n;;;\r\n7;0;1;4\r\n1e6;2;1;4\r\n5;2;2;4",
      "\"src\"\t\"dst\"\t\"bytes\"\r2\t2\t5\r0\t1\t1024.0\r1\t0\t7\r1\t2\t1E+06\r0\t0\t0\r",
      "Bytes from src to dst, run 3\n# a \"comment\n\n src   dst   bytes\n   0     1    1024\n   1     0     "
      "  7\n   1     2 1000000\n   2     2       5\n",
      "Bytes from src to dst,,\nsrc, dst, bytes\n0, 1, 1024\n1, 0, 7\n# half way\n1, 2, 1000000\n2, 2, 5\n",
      "# src dst bytes\n0 1 1024\n1 0 7\n1 2 1000000\n2 2 5\n",
      "# src,dst,bytes\n0,1,1024\n1,0,7\n1,2,1000000\n2,2,5\n",
      "sep=;\nSender;Receiver;Size (bytes);note\n0;1;1024;a, "
      "b\n1;0;7;\"two\nlines\"\n1;2;1.000.000;\n2;2;5\n",
      ",src,dst,bytes\n0,0,1,\"1,024\"\n1,1,0,7\n2,1,2,\"1,000,000\"\n3,2,2,5\n",
      "src,dst,bytes\n0,1,1024\n1,0,7\nsrc,dst,bytes\n1,2,1000000\n2,2,5\n",
  });
}

TEST_CASE("a dense matrix reads alike however it was saved") {
  check_all_read_alike({
      "0,1024,0\n7,0,1000000\n0,0,5\n",
      "# counts\n0.000e+00 1.024e+03 0.000e+00\n7.000e+00 0.000e+00 1.000e+06\n0.000e+00 0.000e+00 "
      "5.000e+00\n",
      "WRF run 3 of 2024\n\n0 1024\t0\n7 0 1000000\n0 0 5\n",
      "Exported;2024;\r\n2024-05-01;;\r\n0;1024;0;\r\n;;;\r\n7;0;1000000;\r\n0;0;5;\r\n",
      "# bytes; row = sender, column = receiver\n0,1024,0\n7,0,1000000\n0,0,5\n",
      "Bytes from src to dst\n0 1024 0\n7 0 1000000\n0 0 5\n",
      "Bytes by sender and receiver\n0 1024 0\n7 0 1000000\n0 0 5\n",
      ",,,\n,0,1024,0\n,7,0,1000000\n,0,0,5\n",
      ",0,1,2\n0,0,1024,0\n1,7,0,1000000\n2,0,0,5\n",
      "0,1,2\n0,1024,0\n7,0,1000000\n0,0,5\n",
      "Title\nsrc\\dst,1,2,3\n1,0,1024,0\n2,7,0,1000000\n3,0,0,5\n",
      "  0 1 2\n0 0 1024 0\n1 7 0 1000000\n2 0 0 5\n",
      "\"V1\" \"V2\" \"V3\"\n\"1\" 0 1024 0\n\"2\" 7 0 1000000\n\"3\" 0 0 5\n",
      "rank 0,rank 1,rank 2\n0,1024,0\n7,0,1000000\n0,0,5\n",
      "\trank 2\trank 0\trank 1\nrank 1\t1000000\t7\t0\nrank 0\t0\t0\t1024\nrank 2\t5\t0\t0\n",
      "from/to,c,b,a\na,0,1024,0\nb,1000000,0,7\nc,5,0,0\n",
      "a,0,1024,0\nb,7,0,1000000\nc,0,0,5\n",
      "sender,0,1,2\nr0,0,1024,0\nr1,7,0,1000000\nr2,0,0,5\n",
      "Sum of bytes,dst,,,\nRow Labels,0,1,2,Grand "
      "Total\n0,,1024,,1024\n1,7,,1000000,1000007\n2,,,5,5\nGrand Total,7,1024,1000005,1001036\n",
  });
}

TEST_CASE("a pivot table's labels are rank numbers") {
  const Trace trace = import_text("src,0,5\n2,10,\n4,,20\n", "t", {});
  CHECK(trace.ranks == 6);
  CHECK(trace.patterns[0].cells == std::vector<Cell>{{2, 0, 10}, {4, 5, 20}});
}

TEST_CASE("Matrix Market and UCC") {
  check_all_read_alike({
      "%%MatrixMarket matrix coordinate integer general\n% note\n3 3 4\n2 1 7\n1 2 1024\n3 3 5\n2 3 "
      "1000000\n",
      "%%MatrixMarket MATRIX Array Real General\r\n3 "
      "3\r\n0\r\n7.0\r\n0\r\n1024\r\n0\r\n0\r\n0\r\n1e6\r\n5\r\n",
      "[format]\nversion = 1.0\n[collective]\ntype = ALLTOALLV\nteam_size = 3\ndatatype = INT8\ncounts = {\n "
      "0,1024,0\n 7,0,1000000 ; big\n 0,0,5\n}",
  });
  CHECK(import_text("%%MatrixMarket matrix array integer symmetric\n2 2\n1\n2\n3\n", "t", {})
            .patterns[0]
            .cells == std::vector<Cell>{{0, 0, 1}, {0, 1, 2}, {1, 0, 2}, {1, 1, 3}});
  const char* ucc = "[collective]\ndatatype = INT32\ncounts = {3}\n";
  CHECK(total_bytes(import_text(ucc, "t", {})) == 12);
  CHECK(total_bytes(import_text(ucc, "t", {.element_size = 8})) == 24);
}

TEST_CASE("bad input is refused with its line and cause") {
  for (const auto& entry : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "holds no numbers"},
           {"1,2\n3\n", "t, line 2: the row has 1 value"},
           {"1,2\n3,4,5\n6,7,8\n", "t, line 2: the row has 3 values"},
           {"1,2\n3,-4\n", "t, line 2: '-4' is negative"},
           {"1,2.5\n3,4\n", "t, line 1: '2.5' is not a whole number"},
           {"1,x\n3,4\n", "t, line 1: 'x' is not a number"},
           {"nan,2\n3,4\n", "t, line 1: 'nan' is not a number"},
           {",5,3\n2,,1\n4,6,7\n", "t, line 1: value 1 is empty"},
           {"1,2\nnan,4\n", "t, line 2: 'nan' is not a number"},
           {"1,,2\n3,4,5\n6,7,8\n", "t, line 1: value 2 is empty"},
           {"0,1,100\n1,0,200\n", "give it the header src,dst,bytes"},
           {"0,0,1,2\n0,5,5,5\n1,5,5,5\n2,5,5,5\n", "--ranks 3 or --ranks 4"},
           {"src,dst,bytes\n", "no messages"},
           {"src,dst,kilobytes\n0,1,2\n", "no header that names the columns src, dst, bytes"},
           {"src,dst,bytes\n0,1\n", "t, line 2: it has 2 fields"},
           {"src,dst,bytes\n0,1,1,024\n", "t, line 2: it has 4 fields"},
           {"src,dst,bytes\n0,1,\n", "t, line 2: bytes is empty"},
           {"src,dst,bytes\n#N/A,1,5\n", "t, line 2: src: '#N/A' is not a number"},
           {"src;dst;bytes\n0;1;1.024\n", "t, line 2: bytes: '1.024' is ambiguous"},
           {"src,dst,bytes\n0,1,5\n0,1,6\n", "t, line 3: the message from 0 to 1 is also on line 2"},
           {"src,source,dst,bytes\n0,0,1,5\n", "t, line 1: both 'src' and 'source'"},
           {"src,dst,bytes\n0,1,\"5\n", "t, line 2: a quote is opened"},
           {"src,dst,bytes\n0,99999999999,5\n", "past the limit"},
           {"%%MatrixMarket matrix coordinate integer general\n2 2 2\n1 1 5\n", "cut off"},
           {"%%MatrixMarket matrix coordinate integer general\n2 2 1\n0 1 5\n", "t, line 3: the index 0"},
           {"[collective]\nteam_size = 2\ndatatype = INT8\ncounts = {1,2,3}\n", "has 3 counts"},
       }) {
    const std::string message = error_of([&] { import_text(entry.first, "t", {}); });
    INFO(entry.first << " gave " << message);
    CHECK(contains(message, entry.second));
  }
}
