#include "drivers/gis/read_archive.hpp"

#include <cpl_vsi.h>
#include <fnmatch.h>

#include <array>
#include <streambuf>

#include "drivers/gis/gdal.hpp"

namespace flotilla {
namespace {

class MemberBuffer final : public std::streambuf {
 public:
  explicit MemberBuffer(const std::string& path) : file_(VSIFOpenL(path.c_str(), "rb")) {}

 protected:
  int_type underflow() override {
    const std::size_t count = file_ ? VSIFReadL(block_.data(), 1, block_.size(), file_.get()) : 0;
    setg(block_.data(), block_.data(), block_.data() + count);
    return count == 0 ? traits_type::eof() : traits_type::to_int_type(block_[0]);
  }

 private:
  gis::Owned<VSILFILE*, VSIFCloseL> file_;
  std::array<char, 1 << 16> block_{};
};

}  // namespace

Result<> read_archive(const std::filesystem::path& file, const char* pattern,
                      const std::function<Result<>(std::istream&)>& read) {
  const gis::Session session;
  bool found = false;
  for (const std::string& member : gis::archive_members(file)) {
    if (fnmatch(pattern, member.c_str(), FNM_CASEFOLD) != 0) continue;
    found = true;
    MemberBuffer buffer(gis::archive_root(file) + member);
    std::istream stream(&buffer);
    Result<> result = read(stream);
    FLOTILLA_TRY(session.check());  // Damage to the archive explains whatever followed from it.
    FLOTILLA_TRY(in_context(member, std::move(result)));
  }
  if (!found) return invalid("is not a readable zip archive that holds {}", pattern);
  return {};
}

}  // namespace flotilla
