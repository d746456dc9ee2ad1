#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/table/package.hpp"

namespace vecprop::table {

/// The parts of an .xlsx file (ECMA-376) that give its cells their meaning.
class Workbook {
 public:
  struct Sheet {
    std::string name;
    std::string part;
    bool hidden;
  };
  /// What a number format shows of a count of days.
  enum class Shown : char { number, date, time };

  Workbook(const std::string& source, Bytes file);

  /// Those of cells, not of charts, in the order of their tabs.
  [[nodiscard]] const std::vector<Sheet>& sheets() const { return sheets_; }
  [[nodiscard]] const std::string& shared_string(std::size_t index) const;
  [[nodiscard]] Shown shown_by(std::size_t style) const {
    return style < styles_.size() ? styles_[style] : Shown::number;
  }
  /// Whether days count from 1904, and not from 1900.
  [[nodiscard]] bool from_1904() const { return from_1904_; }

  void for_each_row(const Sheet& sheet, const std::function<void(pugi::xml_node)>& visit) {
    package_.for_each_item(sheet.part, "sheetData", "row", visit);
  }
  [[noreturn]] void refuse(std::string_view cause) const { package_.refuse(cause); }

 private:
  void read_book(const std::string& part);
  void read_styles(const std::string& part);

  Package package_;
  std::vector<Sheet> sheets_;
  std::vector<std::string> strings_;
  std::vector<Shown> styles_;
  bool from_1904_ = false;
};

/// The text of a shared or inline string, without its phonetic guide.
[[nodiscard]] std::string rich_text(pugi::xml_node string);

}  // namespace vecprop::table
