#include "app/verdict/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/outputs/text/markup_text.hpp"
#include "drivers/storage/files.hpp"

namespace flotilla {

std::string to_text(const Verdict& verdict) {
  std::string text;
  for (const Check& check : verdict)
    text += fmt::format("{} {}: {}\n", check.passed ? "pass" : "FAIL", check.name, check.finding);
  return text;
}

std::string to_junit(const Verdict& verdict, const std::string& suite) {
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "<testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n",
      escaped(suite), verdict.size(), std::ranges::count(verdict, false, &Check::passed));
  for (const Check& check : verdict) {
    const std::string finding = escaped(check.finding);
    xml +=
        fmt::format("<testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", escaped(suite),
                    escaped(check.name),
                    check.passed ? fmt::format("<system-out>{}</system-out>", finding)
                                 : fmt::format("<failure message=\"{0}\">{0}</failure>", finding));
  }
  return xml + "</testsuite>\n</testsuites>\n";
}

Result<> conclude(const Verdict& verdict, const std::string& suite,
                  const std::filesystem::path& junit_file) {
  constexpr std::size_t kMostNamed = 5;
  if (!junit_file.empty()) {
    std::filesystem::create_directories(std::filesystem::absolute(junit_file).parent_path());
    FLOTILLA_TRY(replace_file(junit_file, to_junit(verdict, suite)));
  }
  std::vector<std::string> names;
  for (const Check& check : verdict) {
    if (!check.passed) names.push_back(check.name);
  }
  const std::size_t count = names.size();
  if (count == 0) return {};
  if (count > kMostNamed) names.erase(names.begin() + kMostNamed, names.end());
  return failed("{} of {} checks failed: {}{}", count, verdict.size(), fmt::join(names, ", "),
                count > kMostNamed ? " and more" : "");
}

}  // namespace flotilla
