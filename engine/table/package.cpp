#include "engine/table/package.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/table/memory.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

/// A tree takes up to so many times the bytes of its XML.
constexpr std::size_t tree_factor = 10;
/// The tree of a run of items stays in the second-level cache.
constexpr std::size_t run_bytes = std::size_t{64} << 10;

/// The first start tag with this local name, between its angle brackets; empty if there is none.
std::string_view find_start_tag(std::string_view xml, std::string_view name) {
  for (std::size_t open = xml.find('<'), close = 0; (close = xml.find('>', open)) != xml.npos;
       open = xml.find('<', close)) {
    const std::string_view tag = xml.substr(open + 1, close - open - 1);
    if (local_name(tag.substr(0, tag.find_first_of(" \t\r\n/"))) == name) return tag;
  }
  return {};
}

/// As `find`, which would stop at every angle bracket.
std::size_t find_end_tag(std::string_view xml, std::string_view tag) {
  const void* found = memmem(xml.data(), xml.size(), tag.data(), tag.size());
  return found == nullptr ? xml.npos : static_cast<const char*>(found) - xml.data();
}

}  // namespace

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return local_name(node.name()) == name; });
}

Package::Package(std::string source, Bytes file)
    : source_(std::move(source)), file_(std::move(file)) {
  zip_source_t* bytes = zip_source_buffer_create(file_.owner.get(), file_.size, 0, nullptr);
  if (bytes == nullptr) throw std::bad_alloc();
  archive_.reset(zip_open_from_source(bytes, ZIP_RDONLY, nullptr));
  if (!archive_) {
    zip_source_free(bytes);
    refuse("its zip archive is cut short or damaged");
  }
}

bool Package::has(const std::string& part) const {
  return zip_name_locate(archive_.get(), part.c_str(), ZIP_FL_NOCASE) >= 0;
}

void Package::open(const std::string& part) {
  zip_stat_t entry;
  if (zip_stat(archive_.get(), part.c_str(), ZIP_FL_NOCASE, &entry) != 0) {
    refuse(fmt::format("its part {} is absent", part));
  }
  // No more than the stated size is unpacked, so a false one gains nothing.
  if (entry.size > max_workbook_bytes - unpacked_) {
    refuse(fmt::format("it unpacks to more than {} MiB, which is the limit; save the sheet as CSV",
                       max_workbook_bytes >> 20));
  }
  part_.reset(zip_fopen_index(archive_.get(), entry.index, 0));
  if (!part_) refuse(fmt::format("its part {}: {}", part, zip_strerror(archive_.get())));
  unpacked_ += entry.size;
  part_name_ = part;
  left_ = entry.size;
}

bool Package::unpack_more(std::string& xml) {
  if (left_ == 0) return false;
  const std::size_t size = xml.size();
  const std::size_t count = std::min(left_, std::max(size, run_bytes));
  if (size > (1 << 20) && tree_factor * (size + count) > available_memory()) {
    refuse("it is too large for the free memory; save the sheet as CSV");
  }
  xml.resize(size + count);
  left_ -= count;
  // A read at the end compares the checksum.
  char beyond = 0;
  if (std::cmp_not_equal(zip_fread(part_.get(), &xml[size], count), count) ||
      (left_ == 0 && zip_fread(part_.get(), &beyond, 1) != 0)) {
    refuse(fmt::format("its part {} is damaged", part_name_));
  }
  return true;
}

pugi::xml_document Package::parse(std::string_view xml, unsigned options) const {
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(xml.data(), xml.size(), options | pugi::parse_ws_pcdata_single);
  if (!result) refuse(fmt::format("its part {} is no XML: {}", part_name_, result.description()));
  return document;
}

pugi::xml_document Package::load(const std::string& part) {
  open(part);
  std::string xml;
  while (unpack_more(xml)) {
  }
  return parse(xml, pugi::parse_default);
}

void Package::for_each_item(const std::string& part, std::string_view list, std::string_view item,
                            const std::function<void(pugi::xml_node)>& visit) {
  open(part);
  std::string xml;
  const auto need_more = [&] {
    if (unpack_more(xml)) return;
    refuse(fmt::format("its part {} has no whole {} element in UTF-8", part, list));
  };
  std::string_view tag;
  while ((tag = find_start_tag(xml, list)).empty()) need_more();
  const std::string prefix(
      tag.substr(0, tag.substr(0, tag.find_first_of(" \t\r\n")).find(':') + 1));
  const std::string list_end = fmt::format("</{}{}", prefix, list);
  const std::string item_start = fmt::format("<{}{}", prefix, item);
  bool ended = tag.ends_with('/');
  xml.erase(0, static_cast<std::size_t>(tag.data() - xml.data()) + tag.size() + 1);
  while (!ended) {
    std::size_t cut = find_end_tag(xml, list_end);
    ended = cut != xml.npos;
    if (!ended) {
      cut = xml.rfind(item_start);  // of one that may not be whole yet
      if (cut == xml.npos) cut = 0;
    }
    for (const pugi::xml_node node :
         parse({xml.data(), cut}, pugi::parse_default | pugi::parse_fragment)) {
      if (local_name(node.name()) == item) visit(node);
    }
    xml.erase(0, cut);
    if (!ended) need_more();
  }
  while (unpack_more(xml)) xml.clear();  // for the checksum
}

void Package::refuse(std::string_view cause) const {
  throw DataError(fmt::format("cannot read the workbook {}: {}", source_, cause));
}

}  // namespace vecprop::table
