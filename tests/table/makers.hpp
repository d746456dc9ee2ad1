#pragma once

#include <fmt/core.h>
#include <zlib.h>

#include <map>
#include <string>
#include <vector>

#include "vecprop/table.hpp"

// The bytes of binary files, for tests and for the fuzzers.

namespace vecprop {

inline std::string little_endian(std::size_t value, int bytes) {
  std::string text;
  for (; bytes > 0; --bytes, value >>= 8) text += static_cast<char>(value & 0xFF);
  return text;
}

template <class T>
std::string npy_of(const std::string& type, const std::string& shape, const std::vector<T>& values,
                   bool fortran = false) {
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", type,
                                   fortran ? "True" : "False", shape);
  header.resize(117, ' ');
  return std::string("\x93NUMPY\1") + '\0' + little_endian(118, 2) + header + '\n' +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

inline std::string converted(const std::string& bytes, const ReadOptions& options = {},
                             std::size_t piece_bytes = TableReader::usual_piece) {
  TableReader reader(bytes, "t.csv", options, piece_bytes);
  std::string file;
  convert_table(reader, [&](std::string_view part) { file += part; });
  return file;
}

using Parts = std::map<std::string, std::string>;

/// A zip archive without compression. With `claimed`, every part claims to unpack to that size.
inline std::string zip_of(const Parts& parts, std::size_t claimed = 0, bool zip64 = false) {
  std::string files;
  std::string directory;
  for (const auto& [name, bytes] : parts) {
    const auto sum = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    const std::size_t size = claimed > 0 ? claimed : bytes.size();
    const std::string sizes =
        zip64 ? std::string(8, '\xFF') : little_endian(bytes.size(), 4) + little_endian(size, 4);
    const std::string extra = zip64 ? little_endian(1, 2) + little_endian(16, 2) +
                                          little_endian(size, 8) + little_endian(bytes.size(), 8)
                                    : "";
    const std::string shared = little_endian(zip64 ? 45 : 20, 10) + little_endian(sum, 4) + sizes +
                               little_endian(name.size(), 2) + little_endian(extra.size(), 2);
    directory += "PK\1\2" + little_endian(20, 2) + shared + little_endian(0, 10) +
                 little_endian(files.size(), 4) + name + extra;
    files += "PK\3\4" + shared + name + extra + bytes;
  }
  return files + directory + "PK\5\6" + little_endian(0, 4) + little_endian(parts.size(), 2) +
         little_endian(parts.size(), 2) + little_endian(directory.size(), 4) +
         little_endian(files.size(), 4) + little_endian(0, 2);
}

/// Sheets S1, S2, ... with these rows. The shared strings are "a" and "b c"; styles 1 to 4 show a
/// date, a time, a date and time, and a number with a unit.
inline Parts workbook_of(const std::vector<std::string>& sheets, const std::string& settings = "") {
  const auto relation = [](const std::string& id, const char* type, const std::string& target) {
    return fmt::format(R"(<Relationship Id="{}" Type="x/{}" Target="{}"/>)", id, type, target);
  };
  Parts parts = {
      {"_rels/.rels", "<R>" + relation("w", "officeDocument", "xl/workbook.xml") + "</R>"},
      {"xl/strings.xml",
       R"(<sst><si><t>a</t><rPh><t>no</t></rPh></si><si><r><t>b</t></r><r><t>_x000D_c</t></r></si></sst>)"},
      {"xl/styles.xml",
       R"(<s><numFmts><numFmt numFmtId="164" formatCode="[$-409]d/m/yy\ h:mm"/>)"
       R"(<numFmt numFmtId="165" formatCode="[Red]0.0 &quot;days&quot;"/></numFmts><cellXfs><xf/>)"
       R"(<xf numFmtId="14"/><xf numFmtId="21"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></s>)"}};
  std::string relations =
      relation("t", "sharedStrings", "/xl/strings.xml") + relation("y", "styles", "styles.xml");
  std::string tabs;
  for (std::size_t i = 1; i <= sheets.size(); ++i) {
    const std::string name = fmt::format("S{}", i);
    parts["xl/" + name + ".xml"] = "<w><x:sheetData>" + sheets[i - 1] + "</x:sheetData></w>";
    relations += relation(name, "worksheet", name + ".xml");
    tabs += fmt::format(R"(<sheet name="{0}" r:id="{0}"/>)", name);
  }
  parts["xl/workbook.xml"] = "<w><workbookPr " + settings + "/><sheets>" + tabs + "</sheets></w>";
  parts["xl/_rels/workbook.xml.rels"] = "<R>" + relations + "</R>";
  return parts;
}

}  // namespace vecprop
