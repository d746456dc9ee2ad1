#include "engine/table/package.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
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

std::string lower_case(std::string name) {
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c;
  return name;
}

unzFile open_archive(const Bytes& file) {
  zlib_filefunc64_def access;
  fill_fopen64_filefunc(&access);
  access.zopen64_file = [](voidpf, const void* given, int) -> voidpf {
    const auto* bytes = static_cast<const Bytes*>(given);
    return fmemopen(bytes->owner.get(), bytes->size, "r");
  };
  return unzOpen2_64(&file, &access);
}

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
    : source_(std::move(source)), file_(std::move(file)), archive_(open_archive(file_)) {
  int status = unzGoToFirstFile(archive_.get());  // an error for null too
  std::string name(1 << 16, 0);                   // the longest that zip allows
  for (; status == UNZ_OK; status = unzGoToNextFile(archive_.get())) {
    unz_file_info64 info;
    unz64_file_pos place;
    status = unzGetCurrentFileInfo64(archive_.get(), &info, name.data(), name.size(), nullptr, 0,
                                     nullptr, 0);
    if (status != UNZ_OK || unzGetFilePos64(archive_.get(), &place) != UNZ_OK) break;
    entries_[lower_case(name.substr(0, info.size_filename))] = {place, info.uncompressed_size};
  }
  if (status != UNZ_END_OF_LIST_OF_FILE) refuse("its zip archive is cut short or damaged");
}

bool Package::has(const std::string& part) const { return entries_.contains(lower_case(part)); }

void Package::open(const std::string& part) {
  if (!has(part)) refuse(fmt::format("its part {} is absent", part));
  const auto [place, bytes] = entries_.at(lower_case(part));
  // minizip 1.1 hands on the mark that stands for a size in a Zip64 field.
  if (bytes == 0xFFFF'FFFF) {
    refuse(
        "it is packed as Zip64, which this system's minizip cannot unpack; open it in a "
        "spreadsheet program and save it again, or as CSV");
  }
  // No more than the stated size is unpacked, so a false one gains nothing.
  if (bytes > max_workbook_bytes - unpacked_) {
    refuse(fmt::format("it unpacks to more than {} MiB, which is the limit; save the sheet as CSV",
                       max_workbook_bytes >> 20));
  }
  if (unzGoToFilePos64(archive_.get(), &place) != UNZ_OK ||
      unzOpenCurrentFile(archive_.get()) != UNZ_OK) {
    refuse(fmt::format("its part {} is damaged", part));
  }
  unpacked_ += bytes;
  open_part_ = part;
  left_ = bytes;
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
  // Closing compares the checksum.
  if (std::cmp_not_equal(
          unzReadCurrentFile(archive_.get(), &xml[size], static_cast<unsigned>(count)), count) ||
      (left_ == 0 && unzCloseCurrentFile(archive_.get()) != UNZ_OK)) {
    refuse(fmt::format("its part {} is damaged", open_part_));
  }
  return true;
}

pugi::xml_document Package::parse(std::string_view xml, unsigned options) const {
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(xml.data(), xml.size(), options | pugi::parse_ws_pcdata_single);
  if (!result) refuse(fmt::format("its part {} is no XML: {}", open_part_, result.description()));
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
