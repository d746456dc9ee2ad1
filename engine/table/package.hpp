#pragma once

#include <zip.h>

#include <functional>
#include <memory>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "engine/table/input.hpp"

namespace vecprop::table {

/// For all that is unpacked from a workbook, and again for the text that a sheet becomes.
inline constexpr std::size_t max_workbook_bytes = std::size_t{512} << 20;

/// The zip archive of XML parts that an .xlsx file is. Names of parts match in any letter case.
class Package {
 public:
  Package(std::string source, Bytes file);

  [[nodiscard]] bool has(const std::string& part) const;
  [[nodiscard]] pugi::xml_document load(const std::string& part);
  /// Visits the `item` elements in the first `list` element of a part. The tree of a large part
  /// would take ten times its bytes, so it is built for a run of items at a time.
  void for_each_item(const std::string& part, std::string_view list, std::string_view item,
                     const std::function<void(pugi::xml_node)>& visit);

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  struct Close {
    void operator()(zip_t* archive) const { zip_discard(archive); }
    void operator()(zip_file_t* part) const { zip_fclose(part); }
  };

  void open(const std::string& part);
  /// Appends more of the open part, at least as much as `xml` has. False once all is there.
  bool unpack_more(std::string& xml);
  [[nodiscard]] pugi::xml_document parse(std::string_view xml, unsigned options) const;

  std::string source_;
  Bytes file_;
  std::unique_ptr<zip_t, Close> archive_;
  std::size_t unpacked_ = 0;
  std::unique_ptr<zip_file_t, Close> part_;  ///< the open one
  std::string part_name_;
  std::size_t left_ = 0;  ///< of its bytes
};

// Writers choose their own prefixes for the namespaces, so these go by local names.

[[nodiscard]] std::string_view local_name(std::string_view name);
[[nodiscard]] pugi::xml_node child(pugi::xml_node parent, std::string_view name);

}  // namespace vecprop::table
