#include "engine/table/workbook.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

using Shown = Workbook::Shown;

/// ECMA-376, part 1, 18.8.30. The numbers 27 to 36 and 50 to 58 are those of East Asia.
Shown shown_by_built_in(unsigned id) {
  const auto within = [&](unsigned first, unsigned last) { return id >= first && id <= last; };
  if (within(18, 21) || within(32, 33) || id == 45 || id == 47) return Shown::time;
  return within(14, 22) || within(27, 36) || within(50, 58) ? Shown::date : Shown::number;
}

Shown shown_by_code(std::string_view code) {
  std::string letters;  // without literal text, colours and locales
  for (std::size_t at = 0; at < code.size(); ++at) {
    const char c = code[at];
    if (c == '"' || c == '[') {
      const std::size_t end = std::min(code.find(c == '"' ? '"' : ']', at + 1), code.size());
      // As in [h]:mm, which is a span of time, and stays a number of days.
      if (c == '[' && code.find_first_not_of("hHmMsS", at + 1) == end) return Shown::number;
      at = end;
    } else if (c == '\\' || c == '_' || c == '*') {
      ++at;
    } else {
      letters += c;
    }
  }
  const auto has = [&](const char* any) { return letters.find_first_of(any) != letters.npos; };
  return has("yYdD")   ? Shown::date
         : has("hHsS") ? Shown::time
         : has("mM")   ? Shown::date
                       : Shown::number;
}

/// A character that XML cannot hold is written as in _x000D_. All of those are ASCII.
void append_unescaped(std::string_view text, std::string& to) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view ahead = text.substr(at, 7);
    unsigned code = 0;
    const bool escape = ahead.size() == 7 && ahead.starts_with("_x00") && ahead.back() == '_' &&
                        std::from_chars(&ahead[4], &ahead[6], code, 16).ptr == &ahead[6] &&
                        code < 0x80;
    to += escape ? static_cast<char>(code) : text[at];
    at += escape ? 6 : 0;
  }
}

std::string part_at(const std::filesystem::path& folder, pugi::xml_node relation) {
  return (folder / relation.attribute("Target").value()).lexically_normal().relative_path();
}

bool has_type(pugi::xml_node relation, std::string_view ending) {
  return std::string_view(relation.attribute("Type").value()).ends_with(ending);
}

}  // namespace

std::string rich_text(pugi::xml_node string) {
  std::string text;
  for (const pugi::xml_node part : string) {
    const std::string_view name = local_name(part.name());
    if (name == "t") append_unescaped(part.child_value(), text);
    if (name == "r") append_unescaped(child(part, "t").child_value(), text);
  }
  return text;
}

Workbook::Workbook(const std::string& source, Bytes file) : package_(source, std::move(file)) {
  if (package_.has("_rels/.rels")) {
    const pugi::xml_document relations = package_.load("_rels/.rels");
    const pugi::xml_node book = relations.document_element().find_child(
        [](pugi::xml_node relation) { return has_type(relation, "/officeDocument"); });
    if (const std::string part = part_at("", book); part.ends_with(".xml")) read_book(part);
  }
  if (sheets_.empty()) {
    throw DataError(
        source + " is a zip archive, but no .xlsx workbook; unpack it, or save it as .xlsx or CSV");
  }
}

void Workbook::read_book(const std::string& part) {
  const std::filesystem::path path = part;
  const std::filesystem::path folder = path.parent_path();
  std::map<std::string, std::string> sheet_parts;
  const pugi::xml_document relations =
      package_.load(folder / "_rels" / (path.filename() += ".rels"));
  for (const pugi::xml_node relation : relations.document_element()) {
    if (has_type(relation, "/worksheet")) {
      sheet_parts[relation.attribute("Id").value()] = part_at(folder, relation);
    } else if (has_type(relation, "/styles")) {
      read_styles(part_at(folder, relation));
    } else if (has_type(relation, "/sharedStrings")) {
      package_.for_each_item(part_at(folder, relation), "sst", "si",
                             [&](pugi::xml_node string) { strings_.push_back(rich_text(string)); });
    }
  }

  const pugi::xml_document book = package_.load(part);
  from_1904_ = child(book.document_element(), "workbookPr").attribute("date1904").as_bool();
  for (const pugi::xml_node sheet : child(book.document_element(), "sheets")) {
    const pugi::xml_attribute id = sheet.find_attribute(
        [](pugi::xml_attribute attribute) { return local_name(attribute.name()) == "id"; });
    const auto found = sheet_parts.find(id.value());
    if (found == sheet_parts.end()) continue;
    const std::string_view state = sheet.attribute("state").as_string("visible");
    sheets_.push_back({sheet.attribute("name").value(), found->second, state != "visible"});
  }
}

void Workbook::read_styles(const std::string& part) {
  const pugi::xml_document styles = package_.load(part);
  std::map<unsigned, Shown> custom;
  for (const pugi::xml_node format : child(styles.document_element(), "numFmts")) {
    custom[format.attribute("numFmtId").as_uint()] =
        shown_by_code(format.attribute("formatCode").value());
  }
  for (const pugi::xml_node style : child(styles.document_element(), "cellXfs")) {
    const unsigned id = style.attribute("numFmtId").as_uint();
    styles_.push_back(custom.contains(id) ? custom[id] : shown_by_built_in(id));
  }
}

const std::string& Workbook::shared_string(std::size_t index) const {
  if (index >= strings_.size()) refuse("a cell points to a text that it does not hold");
  return strings_[index];
}

}  // namespace vecprop::table
